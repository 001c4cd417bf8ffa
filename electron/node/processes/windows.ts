import { execFile } from 'node:child_process';

export function powerShell(script: string): { command: string; args: string[] } {
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  const options = ['-NoProfile', '-NonInteractive', '-InputFormat', 'None'];
  return { command: 'powershell.exe', args: [...options, '-EncodedCommand', encoded] };
}

/** Prints the columns that `ps` is asked for elsewhere. Windows has no process groups, so each is its own. */
export const LIST_PROCESSES = `Get-CimInstance Win32_Process | ForEach-Object {
  $_.ProcessId, $_.ParentProcessId, $_.ProcessId, ($_.WorkingSetSize -shr 10), 'R', $_.CreationDate.Ticks -join ' '
}`;

// Windows keeps a dead parent's id in its children, and reuses no id while a handle to the process is open.
// So the watchdog holds each server's handle, and a child counts only if it is younger than its parent.
export const WINDOWS_WATCHDOG = `$ErrorActionPreference = 'SilentlyContinue'
$held = @{}
function Stop-Tree($id, $since, $all) {
  $all | Where-Object { $_.ParentProcessId -eq $id -and $_.CreationDate -ge $since } |
    ForEach-Object { Stop-Tree $_.ProcessId $_.CreationDate $all }
  Stop-Process -Id $id -Force
}
function Stop-Held($ids) {
  $all = Get-CimInstance Win32_Process
  foreach ($id in $ids) {
    if ($held[$id]) { Stop-Tree $id $held[$id].StartTime $all; $held[$id].Dispose(); $held.Remove($id) }
  }
}
while ($line = [Console]::In.ReadLine()) {
  $verb, $id = $line.Split(' ')
  if ($verb -eq 'forget') { Stop-Held @($id); continue }
  $process = Get-Process -Id $id
  if ($process.Handle) { $held[$id] = $process }
}
Stop-Held @($held.Keys)`;

/** Only for a process that has not exited, whose id is therefore still its own. */
export function killWindowsTree(pid: number): Promise<void> {
  return new Promise((resolve) => {
    execFile('taskkill.exe', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }, () => resolve());
  });
}
