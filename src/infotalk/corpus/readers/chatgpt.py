"""ChatGPT's `conversations.json`. A conversation is a tree, and its talk is the branch that ends at `current_node`."""

from typing import Any

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.json_turns import Record, text_of
from infotalk.corpus.readers.spreadsheet import frame_sheet
from infotalk.corpus.readers.structured import at_path, objects, parse_json, records_frame
from infotalk.corpus.readers.table import read_sheet
from infotalk.corpus.transcript import Transcript
from infotalk.options.read import ReadOptions


def _conversations(file: File) -> list[Any]:
    data = parse_json(file)
    return data if isinstance(data, list) else [data]


def recognises(file: File) -> bool:
    first = next(iter(_conversations(file)), None) if '"mapping"' in file.head else None
    return isinstance(at_path(first, "mapping"), dict) and isinstance(at_path(first, "current_node"), str)


def _branch(nodes: Record, last: Any) -> list[str]:
    """The nodes from the root to the last one."""
    branch: dict[str, None] = {}
    while isinstance(last, str) and last in nodes and last not in branch:
        branch[last] = None
        last = at_path(nodes[last], "parent")
    return list(reversed(branch))


def _is_shown(message: Any) -> bool:
    """Whether a message is between the user and the model, and not a call of a tool or a hidden instruction."""
    return (
        at_path(message, "author.role") in ("user", "assistant")
        and at_path(message, "recipient") in ("all", None)
        and at_path(message, "content.content_type") in ("text", "multimodal_text", None)
        and not at_path(message, "metadata.is_visually_hidden_from_conversation")
    )


def read(file: File, options: ReadOptions) -> Transcript:
    conversations, rows, left_out = objects(_conversations(file), file, "the whole"), [], LeftOut()
    for number, conversation in enumerate(conversations, 1):
        nodes = objects([conversation.get("mapping")], file, "a conversation")[0]
        messages = {key: at_path(node, "message") for key, node in nodes.items()}
        shared = {"title": conversation.get("title")}
        if len(conversations) > 1:
            shared["dialogue"] = conversation.get("conversation_id") or conversation.get("id") or number
        for position, message in enumerate(map(messages.pop, _branch(nodes, conversation.get("current_node")))):
            text = text_of(at_path(message, "content"))
            if not _is_shown(message):
                left_out.add(Loss.MODEL, [text])
            elif text:
                turn = {"speaker": message["author"]["role"], "text": text, "start": message.get("create_time")}
                rows.append(shared | turn | {"position": position})
        left_out.add(Loss.BRANCHES, (text_of(at_path(message, "content")) for message in messages.values()))
    transcript = read_sheet(frame_sheet(records_frame(rows), str(file))._replace(left_out=left_out), options, file.log)
    transcript.is_guessed = False
    return transcript
