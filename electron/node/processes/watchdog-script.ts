import { MARK_LABEL } from './marks';

/**
 * Sleeps on its stdin, which names the process groups to watch, and ends them when the host's end closes.
 * `$1` is the prefix of the host's marks. It is passed as text, so no file has to exist outside an archive.
 */
export const POSIX_WATCHDOG = String.raw`
trap '' HUP INT TERM
prefix=$1 groups=
while read -r verb id; do
  kept=
  for group in $groups; do [ "$group" = "$id" ] || kept="$kept $group"; done
  groups=$kept
  [ "$verb" = watch ] && groups="$groups $id"
done

# Descendants may have moved to groups of their own.
groups="$groups $(ps -A -o pid= -o ppid= -o pgid= | awk -v watched="$groups" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    split(watched, ids); for (i in ids) ours[ids[i]] = 1
    do {
      grew = 0
      for (pid in parent) if ((parent[pid] in group) && (group[parent[pid]] in ours) && !(group[pid] in ours)) {
        ours[group[pid]] = grew = 1; print group[pid]
      }
    } while (grew)
  }')"

# A group is dropped as soon as it is empty, because its id is then free for reuse.
for signal in 0 0 TERM 0 0 0 0 KILL KILL KILL; do
  kept= marked=
  for group in $groups; do kill -s $signal -- "-$group" && kept="$kept $group"; done
  groups=$kept
  for pid in $(grep -ls "^${MARK_LABEL}  *$prefix" /proc/[0-9]*/limits | cut -d/ -f3); do
    read -r _ _ state _ group _ <"/proc/$pid/stat" || continue
    [ "$state" = Z ] || marked=yes
    # Some servers take a second SIGTERM as an order to skip their clean-up.
    case "$groups " in *" $group "*) ;; *) kill -s $signal "$pid" ;; esac
  done
  [ -n "$groups$marked" ] || break
  sleep 0.25
done
`;
