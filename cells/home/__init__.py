"""The home: the files that the console, the CLI and every agent share.

The hook imports this package at every tool call, so all but the errors and `Home` load on first use.
"""

from typing import TYPE_CHECKING

from cells.home.errors import (
    BadConfig,
    BadInput,
    Busy,
    Conflict,
    DamagedFile,
    Disabled,
    NotFound,
    Refusal,
    ServiceError,
    StorageError,
    explained,
    storage_errors,
)
from cells.home.lazy import lazy_exports
from cells.home.location import Home, abbreviate

__all__ = [
    "BadConfig",
    "BadInput",
    "Busy",
    "Conflict",
    "DamagedFile",
    "Disabled",
    "Home",
    "NotFound",
    "Refusal",
    "ServiceError",
    "StorageError",
    "abbreviate",
    "explained",
    "lazy_exports",
    "storage_errors",
]

if TYPE_CHECKING:
    from cells.home.agents import FAILED as FAILED
    from cells.home.agents import FINISHED as FINISHED
    from cells.home.agents import AgentRecord as AgentRecord
    from cells.home.agents import AgentRecords as AgentRecords
    from cells.home.authority import require_operator as require_operator
    from cells.home.disk import MEGABYTE as MEGABYTE
    from cells.home.disk import decode as decode
    from cells.home.disk import read_bytes as read_bytes
    from cells.home.disk import stamp as stamp
    from cells.home.documents import Document as Document
    from cells.home.documents import Folder as Folder
    from cells.home.documents import private_document as private_document
    from cells.home.faults import Fault as Fault
    from cells.home.faults import fault_log as fault_log
    from cells.home.faults import log_error as log_error
    from cells.home.faults import log_fault as log_fault
    from cells.home.faults import recent_faults as recent_faults
    from cells.home.http import exchange as exchange
    from cells.home.http import open_reply as open_reply
    from cells.home.jsonc import edit_config as edit_config
    from cells.home.jsontext import BOM as BOM
    from cells.home.jsontext import dump_json as dump_json
    from cells.home.jsontext import json_object as json_object
    from cells.home.jsontext import parse_json as parse_json
    from cells.home.locks import PRIVATE as PRIVATE
    from cells.home.locks import locked as locked
    from cells.home.masking import command_excerpt as command_excerpt
    from cells.home.masking import excerpt as excerpt
    from cells.home.masking import mask as mask
    from cells.home.notices import NoticeSettings as NoticeSettings
    from cells.home.notices import announce as announce
    from cells.home.processes import Process as Process
    from cells.home.projects import find_project as find_project
    from cells.home.records import revive as revive
    from cells.home.sessions import ENDED as ENDED
    from cells.home.sessions import IDLE as IDLE
    from cells.home.sessions import NEEDS_YOU as NEEDS_YOU
    from cells.home.sessions import SILENT as SILENT
    from cells.home.sessions import WORKING as WORKING
    from cells.home.sessions import SessionIndex as SessionIndex
    from cells.home.sessions import SessionRecord as SessionRecord
    from cells.home.sessions import Sessions as Sessions
    from cells.home.settings import Settings as Settings
    from cells.home.settings import active_settings as active_settings
    from cells.home.settings import load_settings as load_settings
    from cells.home.settings import read_config as read_config
    from cells.home.settings import setting as setting
    from cells.home.settings import validate as validate
    from cells.home.tail import Follower as Follower
    from cells.home.tail import RawLine as RawLine
    from cells.home.text import UNSAFE as UNSAFE
    from cells.home.text import clip as clip
    from cells.home.text import digest as digest
    from cells.home.text import duration as duration
    from cells.home.text import harmless as harmless
    from cells.home.text import host_of as host_of
    from cells.home.text import one_line as one_line
    from cells.home.text import plural as plural
    from cells.home.timeline import Moment as Moment
    from cells.home.timeline import Timeline as Timeline
    from cells.home.watching import RECHECK_SECONDS as RECHECK_SECONDS
    from cells.home.watching import changes as changes
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "agents": "FAILED FINISHED AgentRecord AgentRecords",
            "authority": "require_operator",
            "disk": "MEGABYTE decode read_bytes stamp",
            "documents": "Document Folder private_document",
            "records": "revive",
            "faults": "Fault fault_log log_error log_fault recent_faults",
            "jsonc": "edit_config",
            "http": "exchange open_reply",
            "jsontext": "BOM dump_json json_object parse_json",
            "locks": "PRIVATE locked",
            "masking": "command_excerpt excerpt mask",
            "processes": "Process",
            "notices": "NoticeSettings announce",
            "projects": "find_project",
            "sessions": "ENDED IDLE NEEDS_YOU SILENT WORKING SessionIndex SessionRecord Sessions",
            "settings": "Settings active_settings load_settings read_config setting validate",
            "tail": "Follower RawLine",
            "text": "UNSAFE clip digest duration harmless host_of one_line plural",
            "timeline": "Moment Timeline",
            "watching": "RECHECK_SECONDS changes",
        },
    )
