"""What Whisper is told came before. It writes on in the same manner, and so keeps fillers and repeats.

The sentences are invented, and have no topic that could leak into a transcript.
"""

PROMPTS = {
    "en": "Um, so, uh, I, I was, uh, thinking, um, you know. Mm-hmm. Uh, well, the, the, uh, yeah. Um, okay. Uh-huh.",
    "es": "Eh, bueno, em, yo, yo estaba, eh, pensando, o sea. Ajá. Eh, pues, el, el, em, sí. Mmm, claro.",
    "fr": "Euh, alors, euh, je, je pensais, euh, ben, tu vois. Mmh. Euh, bah, le, le, euh, ouais. Hum, d'accord.",
    "de": "Ähm, also, äh, ich, ich dachte, ähm, na ja. Mhm. Äh, das, das, äh, ja. Ähm, okay.",
    "it": "Ehm, allora, eh, io, io pensavo, ehm, cioè. Mhm. Eh, beh, il, il, ehm, sì. Mmm, va bene.",
    "pt": "Hã, então, é, eu, eu estava, hum, pensando, né. Aham. Hã, bom, o, o, é, sim. Hum, tá.",
    "nl": "Ehm, dus, eh, ik, ik dacht, ehm, nou ja. Hm-hm. Eh, de, de, eh, ja. Ehm, oké.",
    "ru": "Эм, ну, э, я, я думал, э, как бы. Угу. Э, вот, это, это, эм, да. Ага.",
    "ja": "えーと、あのー、その、その、えー、なんか、思ったんですけど。うん。あ、はい。うーん、そうですね。",
    "zh": "嗯，那个，呃，我，我在想，呃，就是。嗯嗯。啊，这个，这个，呃，对。嗯，好。",
}
