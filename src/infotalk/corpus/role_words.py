"""Words that label a speaker by role or by number, and so name nobody. The patterns are for labels in lower case."""

import re

# A word that is also a common given name, such as the French `mari`, is left out: it is safer taken for a person.
_ROLES = {
    "any": r"\W*|chi|mot|fat|inv|par|exp|sis|bro|sib|grm|grf|adu|obs|env|unk|ose",  # no letters, or CHAT's codes
    "en": "doctor|dr|gp|physician|clinician|patient|pt|nurse|therapist|counsell?or|client|teacher|tutor|students?"
    "|pupils?|learner|class|child|mother|father|mum|mom|dad|parent|sibling|caregiver|husband|wife|partner|interviewer|int"
    "|interviewee|respondent|resp|participant|moderator|facilitator|experimenter|researcher|investigator|interpreter"
    "|agent|customer|caller|operator|buyer|seller|giver|follower|director|matcher|user|assistant|system|bot|host|guest"
    "|audience|speaker|narrator|man|woman|male|female|all|both|everyone|group|others?|several|unidentified.*|unknown.*",
    "de": "arzt|ärztin|(patient|therapeut|klient|lehrer|schüler|student|interviewer|moderator|berater|pfleger|sprecher"
    "|teilnehmer|dolmetscher|anrufer|proband)(in)?|kunde|kundin|befragter?|kind|mutter|vater",
    "es, pt": "(doctor|doutor|entrevistador|profesor|professor|investigador|moderador|locutor)a?"
    "|(médic|enfermer|enfermeir|entrevistad|alumn|alun|niñ|maestr|usuari)[oa]|paciente|terapeuta|cliente|agente"
    "|estudiante|participante|informante|hablante|falante|madre|padre|mãe|pai|criança",
    "fr": "médecin|docteur|(patient|client|étudiant|enseignant|participant|enquêté|interviewé)e?|infirmi(er|ère)"
    "|thérapeute|(enquêt|locut|animat|modérat)(eur|rice)|professeure?|élève|enfant|mère|père",
    "it": "medico|dottore(ssa)?|paziente|infermier[ea]|intervistat(ore|rice|[oa])|insegnante|student(e|essa)|bambin[oa]"
    "|parlante",
    "nl": "(huis)?arts|patiënte?|cliënte?|leraar|lerares|leerling|docent|moeder|vader|spreker",
    "ru": "врач|пациент(ка)?|интервьюер|респондент|учитель|ученик|ученица|реб[её]нок|мама|папа|спикер",
    "zh, ja": "医生|醫生|医師|患者|病人|护士|護士|看護師|老师|老師|先生|教師|学生|學生|生徒|妈妈|媽媽|爸爸"
    "|母|父|孩子|子|主持人|客服|客户|说话人|話者",
}
_SPEAKER = (
    "speaker|spk|spkr|s|person|participant|voice|channel|track"
    "|sprecher(in)?|locut(eur|rice|or)|hablante|falante|parlante|spreker|спикер|说话人|話者"
)

ROLE = re.compile("|".join(_ROLES.values()))
NUMBERED = re.compile(rf"({_SPEAKER})?[\s_-]*#")  # with `#` in the place of the number
