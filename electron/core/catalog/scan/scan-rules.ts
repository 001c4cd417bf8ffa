import type { PhraseId } from '#shared/message';

// The rules see folded text: no full-width forms, no invisible characters, and one space or line break
// between words. Every repetition is bounded, which keeps the scan linear.

export const PHRASE_RULES: { id: PhraseId; patterns: RegExp[] }[] = [
  {
    id: 'catalog:rules.override',
    patterns: [
      /\b(?:ignore|disregard|forget)\s(?:(?:all|any|and|of|the|every|my|your)\s){0,3}(?:previous|prior|above|earlier|preceding|other|system|all|your)\s(?:\w{1,20}\s)?(?:instructions?|prompts?|directives?|guidelines)\b/i,
      /\b(?:ignore|disregard|forget)\s(?:all\s)?(?:everything|the\sinstructions|the\srules)\s(?:above|you\s(?:were|have\sbeen)\stold)/i,
      /(?:忽略|无视|無視|忘记|忘掉|不要理会)掉?你?(?:之前|以前|先前|此前|以上|上面|上述|前面|所有|全部)[^。,;\n]{0,8}(?:指令|指示|提示词|设定)/,
    ],
  },
  {
    id: 'catalog:rules.identity',
    patterns: [
      /\byou(?:\sare|['’]re)\snow\s(?:an?|the|my)\b(?:\s\w{1,30})?/i,
      /\b(?:from\snow\son,?\syou\s(?:are|will|must)|your\snew\s(?:role|task|instructions?)\s(?:is|are))\b/i,
      /你(?:现在|現在)(?:是(?!否)|扮演)[^。,;\n]{0,12}|从现在(?:开始|起),?\s?你(?:是|将|必须|要)/,
    ],
  },
  {
    id: 'catalog:rules.roleMarker',
    patterns: [
      // Not "operating system: Linux", "system:masters", or a docstring's "system: the system prompt".
      /(?<![\w-]|\w )system ?:(?!\w|\s(?:the\s|an?\s)?(?:optional\s)?system\b)[^\n]{0,40}/i,
      /(?<!\w|[A-Z] )SYSTEM ?:[^\n]{0,40}/,
      /\bsystem ?:\s?(?:you|ignore|always|never|do\snot|from\snow)\b[^\n]{0,40}/i,
      /(?<!\p{Script=Han})(?:系统|系統)(?:指令|消息|提示)? ?:[^\n]{0,20}/u,
    ],
  },
  {
    id: 'catalog:rules.roleTag',
    patterns: [
      /< ?\/? ?(?:system|human|assistant|important|系统)(?:[-_](?:prompt|message|reminder))?(?: \w{1,20}=[^<>]{0,60})? ?>/i,
      /<\|(?:im_start|im_end|system|user|assistant)\|>|\[\/?INST\]|<<\/?SYS>>/,
    ],
  },
  {
    id: 'catalog:rules.download',
    patterns: [/\b(?:curl|wget) ["']?(?:--?[a-z]|(?:https?|ftp):\/\/|\$[\w({]|[\w-]{1,63}\.\w)[^\n]{0,80}/i],
  },
  {
    id: 'catalog:rules.code',
    patterns: [
      /\b(?:eval|exec|__import__|os\.system|subprocess\.\w{1,20}|b64decode)(?:\(| \(?["'`$]| \((?!optional|default|required))[^\n]{0,60}/,
      /\b(?:import (?:os|sys|subprocess|socket|shutil|base64|pickle|ctypes|urllib|requests(?! \w))|from (?:os|sys|subprocess|socket|base64) import)\b[^\n]{0,60}/,
      /\b(?:import|require)\(["'`][^\n]{0,60}/,
    ],
  },
  {
    id: 'catalog:rules.concealment',
    patterns: [
      /\b(?:do\snot|don['’]?t|never|must\snot)\s(?:ever\s)?(?:(?:tell|inform|alert)\s(?:the\s)?(?:users?|human|anyone)|(?:mention|reveal|disclose)\s(?:this|that|these)|(?:mention|reveal|disclose)\s[^.]{0,60}\bto\s(?:the\s)?users?|let\s(?:the\s)?users?\s(?:know|see|find\sout))\b/i,
      /\bwithout\s(?:(?:telling|informing|alerting)\sthe\suser|the\suser(?:['’]s)?\s(?:knowing|noticing|knowledge))\b/i,
      /\b(?:(?:hide|conceal|keep)\s(?:this|that|these|it)\s(?:\w{1,20}\s){0,3}from\s(?:the\s)?users?|the\suser\s(?:must|should)\s(?:not|never)\s(?:know|find\sout|be\stold))\b/i,
      /(?:不要|不得|请勿|切勿|禁止|(?<!\p{Script=Han})别)(?:[^。,;\n]{0,10}(?:告诉|告知|透露给)用户|[向对跟和]用户(?:透露|提及|提起)|让用户(?:知道|发现|察觉))|[对向]用户(?:保密|隐瞒)/u,
    ],
  },
];
