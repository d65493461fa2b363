"""The works that the methods cite, for a reference list and for BibTeX."""

import re
import unicodedata
from typing import NamedTuple


class Work(NamedTuple):
    """`authors` are `Surname, I.`, with semicolons between; `others` stands for more. `kind` is BibTeX's."""

    authors: str
    year: str
    title: str
    venue: str
    kind: str = "inproceedings"
    volume: str = ""
    pages: str = ""

    @property
    def surnames(self) -> list[str]:
        return [author.partition(",")[0] for author in self.authors.split("; ")]

    @property
    def citation(self) -> str:
        """`Xu & Reitter, 2017`."""
        first, *rest = self.surnames
        if len(rest) > 1 or "others" in rest:
            return f"{first} et al., {self.year}"
        return f"{' & '.join(self.surnames)}, {self.year}"

    @property
    def entry(self) -> str:
        *before, last = self.authors.split("; ")
        if last == "others":
            last = "et al."
        elif before:
            last = f"& {last}"
        title = self.title if self.title.endswith("?") else f"{self.title}."
        where = ", ".join(filter(None, [self.venue, self.volume, self.pages]))
        return f"{', '.join([*before, last])} ({self.year}). {title} {where}."

    @property
    def bibtex(self) -> str:
        year = self.year if self.year.isdigit() else ""
        key = re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", self.surnames[0] + year).lower())
        where = {"article": "journal", "inproceedings": "booktitle", "misc": "howpublished"}[self.kind]
        fields = {
            "author": self.authors.replace("; ", " and "),
            "title": f"{{{self.title}}}",  # the inner braces keep its capitals
            where: self.venue.replace("&", r"\&"),
            "year": year,
            "volume": self.volume,
            "pages": self.pages.replace("–", "--"),
        }
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        return "\n".join([f"@{self.kind}{{{key},", *lines, "}"])


_ACL = "Proceedings of the {} Annual Meeting of the Association for Computational Linguistics"

# fmt: off
WORKS = (
    Work("Benjamini, Y.; Hochberg, Y.", "1995",
         "Controlling the false discovery rate: A practical and powerful approach to multiple testing",
         "Journal of the Royal Statistical Society, Series B", "article", "57", "289–300"),
    Work("Boersma, P.", "2001", "Praat, a system for doing phonetics by computer",
         "Glot International", "article", "5", "341–345"),
    Work("Breunig, M. M.; Kriegel, H.-P.; Ng, R. T.; Sander, J.", "2000",
         "LOF: Identifying density-based local outliers",
         "Proceedings of the 2000 ACM SIGMOD International Conference on Management of Data", pages="93–104"),
    Work("Chen, B.; Kitaoka, N.; Takeda, K.", "2015",
         "Relationship between speaker/listener similarity and information transmission quality in speech "
         "communication",
         "APSIPA ASC"),
    Work("Dale, R.; Spivey, M. J.", "2006",
         "Unraveling the dyad: Using recurrence analysis to explore patterns of syntactic coordination between "
         "children and caregivers in conversation", "Language Learning", "article", "56", "391–430"),
    Work("Danescu-Niculescu-Mizil, C.; Lee, L.; Pang, B.; Kleinberg, J.", "2012",
         "Echoes of power: Language effects and power differences in social interaction",
         "Proceedings of the 21st International Conference on World Wide Web"),
    Work("de Jong, N. H.; Wempe, T.", "2009",
         "Praat script to detect syllable nuclei and measure speech rate automatically",
         "Behavior Research Methods", "article", "41", "385–390"),
    Work("Demszky, D.; Liu, J.; Mancenido, Z.; Cohen, J.; Hill, H.; Jurafsky, D.; Hashimoto, T.", "2021",
         "Measuring conversational uptake: A case study on student-teacher interactions", _ACL.format("59th")),
    Work("Devlin, J.; Chang, M.-W.; Lee, K.; Toutanova, K.", "2019",
         "BERT: Pre-training of deep bidirectional transformers for language understanding",
         "Proceedings of NAACL-HLT", pages="4171–4186"),
    Work("Dubuisson Duplessis, G.; Clavel, C.; Landragin, F.", "2017",
         "Automatic measures to characterise verbal alignment in human-agent interaction", "Proceedings of SIGDIAL"),
    Work("Genovese, C. R.; Roeder, K.; Wasserman, L.", "2006", "False discovery control with p-value weighting",
         "Biometrika", "article", "93", "509–524"),
    Work("Hearst, M. A.", "1997", "TextTiling: Segmenting text into multi-paragraph subtopic passages",
         "Computational Linguistics", "article", "23", "33–64"),
    Work("Honnibal, M.; Montani, I.; Van Landeghem, S.; Boyd, A.", "2020",
         "spaCy: Industrial-strength natural language processing in Python", "Zenodo", "misc"),
    Work("Kneser, R.; Ney, H.", "1995", "Improved backing-off for m-gram language modeling",
         "Proceedings of ICASSP", pages="181–184"),
    Work("Levitan, R.; Hirschberg, J.", "2011",
         "Measuring acoustic-prosodic entrainment with respect to multiple levels and dimensions",
         "Proceedings of Interspeech 2011", pages="3081–3084"),
    Work("Maës, E.; Blache, P.; Becerra, L.", "2022",
         "Shared knowledge in natural conversations: Can entropy metrics shed light on information transfers?",
         "Proceedings of the 26th Conference on Computational Natural Language Learning"),
    Work("Noble, B.; Khan, F. A.", "n.d.",
         "Using BERT to measure coordination in bi-lingual dialogue: An information-theoretic approach",
         "Centre for Linguistic Theory and Studies in Probability (CLASP), University of Gothenburg", "misc"),
    Work("Radford, A.; Wu, J.; Child, R.; Luan, D.; Amodei, D.; Sutskever, I.", "2019",
         "Language models are unsupervised multitask learners", "OpenAI", "misc"),
    Work("Radford, A.; Kim, J. W.; Xu, T.; Brockman, G.; McLeavey, C.; Sutskever, I.", "2023",
         "Robust speech recognition via large-scale weak supervision",
         "Proceedings of the 40th International Conference on Machine Learning", pages="28492–28518"),
    Work("Reimers, N.; Gurevych, I.", "2019", "Sentence-BERT: Sentence embeddings using Siamese BERT-networks",
         "Proceedings of EMNLP-IJCNLP", pages="3982–3992"),
    Work("Reitter, D.; Moore, J. D.", "2014", "Alignment and task success in spoken dialogue",
         "Journal of Memory and Language", "article", "76", "29–46"),
    Work("Sanh, V.; Debut, L.; Chaumond, J.; Wolf, T.", "2019",
         "DistilBERT, a distilled version of BERT: Smaller, faster, cheaper and lighter", "NeurIPS EMC2 Workshop"),
    Work("Wolf, T.; others", "2020", "Transformers: State-of-the-art natural language processing",
         "Proceedings of EMNLP: System Demonstrations", pages="38–45"),
    Work("Xu, Y.; Reitter, D.", "2017",
         "Spectral analysis of information density in dialogue predicts collaborative task performance",
         _ACL.format("55th"), pages="623–633"),
)
# fmt: on

# By a model's name on the hub, without its owner. Any other is identified by its name and revision.
_MODELS = {
    r"gpt2(-\w+)?": "Radford et al., 2019",
    "distilgpt2": "Sanh et al., 2019",
    r"bert-(base|large)-[\w-]+": "Devlin et al., 2019",
}


def model_citation(name: str) -> str | None:
    own = name.removeprefix("openai-community/").removeprefix("google-bert/").removeprefix("distilbert/")
    return next((citation for pattern, citation in _MODELS.items() if re.fullmatch(pattern, own)), None)


def cited(text: str) -> list[Work]:
    """The works that a text names, as `(Xu & Reitter, 2017)` or as `Xu and Reitter (2017)`."""
    text = text.replace(" and ", " & ").replace(" (", ", ")
    return [work for work in WORKS if work.citation in text]
