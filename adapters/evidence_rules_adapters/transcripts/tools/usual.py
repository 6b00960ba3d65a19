"""What a tool call does, from the names and arguments that harnesses and MCP servers usually give their tools."""

import re
import shlex
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal

from evidence_rules.events import Action, Delegate, Edit, Invoke, Other, Shell, View

from ..bounds import bounded_arguments, shortened
from ..values import JsonObject, first, string, text_of
from .patches import edits_of, kept, split_command

Dialect = Literal["posix", "powershell"]

# Names are compared in lower case, without separators or an MCP server's prefix.
_NAMES = {
    "shell": """bash sh shell terminal exec execcommand shellcommand localshell containerexec unifiedexec runcommand
        runcommands runshell runshellcommand runbash runterminalcmd runterminalcommand runterminalcommandv2 bashcommand
        runinterminal executebash executecommand executeshell executeshellcommand executeterminalcommand startprocess
        launchprocess monitor""",
    "powershell": "powershell pwsh",
    "python": """python ipython runpython runipython executepython executeipythoncell executecode pythonexec pythonrepl
        pythonreplast pythoninterpreter runpythoncode executepythoncode""",
    "write": "write writefile writetofile createfile createnewfile createtextfile savefile",
    "edit": """edit multiedit editfile editfilev2 strreplace replaceinfile searchreplace searchandreplace applydiff
        notebookedit editnotebook editblock insertcontent replacestringinfile inserteditintofile""",
    "editor": "strreplaceeditor strreplacebasededittool fileeditor texteditor editor",
    "delete": "deletefile removefile",
    "move": "movefile renamefile",
    "patch": "applypatch",
    "read": "read readfile readfilev2 readtextfile readmediafile view viewfile",
    "image": "image viewimage imageread readimage",
    "screenshot": "screenshot takescreenshot getscreenshot capturescreenshot",
    "page": """navigate navigatepage newpage takesnapshot evaluatescript getpagetext readpage javascripttool
        listconsolemessages readconsolemessages""",
    "delegate": "task agent subagent spawnagent spawnpi newtask workflow delegate delegatetoagent invokeagent",
    "poll": "taskoutput bashoutput agentoutputtool writestdin readbash writebash readpowershell readagent process",
    "stop": "taskstop killbash killshell stopbash stoppowershell",
    "finish": """finish submit attemptcompletion taskcomplete marktaskcomplete submitandexit finalanswer
        subagenthandback""",
    # Harnesses' own tools that neither change nor check the project.
    "other": """glob grep rg ls find findfile findfiles listdir listdirectory listfiles listcodedefinitionnames search
        searchfile searchfiles searchdir searchfilecontent filesearch globfilesearch grepsearch codesearch
        codebasesearch searchcodebase semanticsearch ripgreprawsearch readfiles readmanyfiles notebookread lsp goto
        scrollup scrolldown filemap setcursors websearch webfetch googlewebsearch fetchwebcontent toolsearch
        listmcpresources listmcpresourcetemplates readmcpresource listmcpresourcestool readmcpresourcetool todo
        todowrite todoread writetodos updatetodos updatetodolist taskcreate taskupdate tasklist taskget tasktracker
        tasktracking updateplan createplan enterplanmode exitplanmode planmoderespond actmoderespond switchmode
        updatetopic reportintent think savememory memory sql question askquestion askuser askuserquestion
        askfollowupquestion requestuserinput skill skills activateskill slashcommand sendmessage listagents teamcreate
        teamdelete croncreate crondelete cronlist schedulewakeup await sleep condense summarizetask exitforfeit
        enterworktree exitworktree structuredoutput completetask reportfindings interruptagent listagentmodels
        requestuserinputasync sendmessagetouserasync currtime creategoal getgoal updategoal listbackgroundprocesses
        readbackgroundoutput""",
}
_KIND_OF_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}

_COMMAND_LINE = ("command", "cmd", "commands", "command_line", "commandLine", "CommandLine", "keystrokes")
COMMAND = (*_COMMAND_LINE, "script")
PATH = (
    *("file_path", "filePath", "path", "absolutePath", "absolute_path", "notebook_path", "target_file", "targetFile"),
    *("relativeWorkspacePath", "relative_path", "pathInProject", "target_notebook", "filename", "filepath", "file"),
)
# Some other tools are known by a word in their name, provided that they have an argument to match.
_WORDS = (
    ("shell", {"run", "exec", "execute", "shell", "bash", "terminal", "command", "cmd"}, COMMAND),
    ("delete", {"delete", "remove"}, PATH),
    ("write", {"write", "create", "save"}, PATH),
    ("edit", {"edit", "replace", "insert", "append", "patch", "modify", "update", "rename", "apply"}, PATH),
)
_BROWSERS = {"browser", "playwright", "puppeteer", "chrome", "preview"}
_BROWSER_CHORES = {"close", "install", "resize", "tabs", "stop", "start", "list"}
_REMOTE = ("owner", "repo", "repository_full_name", "repo_full_name", "bucket")

# Stands for a value that a script works out as it runs. To a shell this is a variable of unknown value.
COMPUTED = "${COMPUTED}"

DIRECTORY = ("workdir", "cwd", "working_directory", "workingDirectory", "dir_path", "directory")
TASK = ("task_id", "bash_id", "shell_id", "shellId", "session_id", "sessionId", "agent_id", "agentId")
STATEMENT = ("message", "result", "summary", "final_thought", "answer", "text")
CODE = ("code", "input", *COMMAND, "query", "source")
_FILES = ("files", "paths")
_CONTENT = ("content", "contents", "file_text", "text", "streamContent")
_OLD = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW = ("new_string", "newString", "new_str", "newText", "new_text")
FILE_TEXTS = (*_CONTENT, *_OLD, *_NEW)
_TASK_END = 4_000
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


def kind_of(name: str, arguments: JsonObject) -> str:
    """Return the kind of tool: a key of the tables above, or `unknown`."""
    kind = _kind_by_name(name)
    if kind == "shell" and arguments.get("is_input") in (True, "true"):
        return "poll"
    if kind == "shell" and arguments.get("restart") and not first(arguments, COMMAND):
        return "other"
    if kind == "poll" and arguments.get("action") in ("kill", "remove"):
        return "stop"
    # An MCP server's `read`, `submit` or `task` may be about anything.
    if kind and (not name.startswith("mcp") or kind in ("screenshot", "page", "move")):
        return kind
    if kind in ("read", "image", "editor") and first(arguments, PATH):
        return kind
    if kind in ("python", "patch", "powershell"):
        return kind
    return _kind_by_shape(_words_in(name), arguments)


def _kind_by_shape(words: frozenset[str], arguments: JsonObject) -> str:
    if "screenshot" in words or (words & {"computer", "browser"} and arguments.get("action") == "screenshot"):
        return "screenshot"
    if words & _BROWSERS:
        return "other" if words & _BROWSER_CHORES else "page"
    if _has_command_line(arguments):
        return "shell"
    if first(arguments, _REMOTE) is None:
        for kind, clues, keys in _WORDS:
            if words & clues and first(arguments, keys) and not words & {"directory", "folder", "memory"}:
                return kind
    return "unknown"


def _has_command_line(arguments: JsonObject) -> bool:
    """Return False also for one word beside a path, which names what the tool is to do with that file."""
    command = first(arguments, _COMMAND_LINE)
    if isinstance(command, list):
        return bool(command) and all(isinstance(word, str) for word in command)
    return isinstance(command, str) and bool(command) and not (command.isidentifier() and first(arguments, PATH))


@lru_cache(1_000)
def _kind_by_name(name: str) -> str | None:
    short = name.rpartition("__")[2].rpartition(".")[2]
    return "other" if name == "web__run" else _KIND_OF_NAME.get(short.lower().replace("_", "").replace("-", ""))


@lru_cache(1_000)
def _words_in(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name))


def actions_of(kind: str, name: str, arguments: JsonObject, dialect: Dialect = "posix") -> list[Action]:
    """Return what the call does, in order. Raises if a tool that runs or changes something does not say what."""
    if kind in ("shell", "powershell"):
        return _commands(arguments, "powershell" if kind == "powershell" else dialect)
    if kind == "unknown":
        return [Invoke(string(name), bounded_arguments(arguments))]
    build = _BUILDERS.get(kind)
    return [build(arguments) if build else Other(string(name))]


def command_line(command: Any) -> str:
    """Return a command as one line. An argument vector is quoted as a shell would need it."""
    if not isinstance(command, list):
        return string(command)
    return shlex.join(map(string, command))


def _commands(arguments: JsonObject, dialect: Dialect) -> list[Action]:
    several = arguments.get("commands")
    if isinstance(text := arguments.get("input"), str) and not text.lstrip().startswith("{"):
        arguments = {"command": text} | arguments  # a tool that takes free text
    if isinstance(program := arguments.get("command"), str) and isinstance(arguments.get("args"), list):
        arguments = {"command": f"{program} {command_line(list(map(str, arguments['args'])))}".rstrip()}
    actions: list[Action] = []
    for command in several if isinstance(several, list) and several else [first(arguments, COMMAND)]:
        script = command[-1] if isinstance(command, list) else command
        if isinstance(command, list) and command[0] in ("apply_patch", "applypatch"):
            actions.append(edits_of(script))
        elif "*** Begin Patch" in script:
            actions += split_command(Shell(string(script), dialect))
        else:
            actions.append(Shell(command_line(command), "posix" if isinstance(command, list) else dialect))
    return actions


def python_program(code: str) -> Shell:
    """Return the command line that runs this code, which the gate reads as it does any inline script."""
    return Shell(f"python - <<'END_OF_CELL'\n{string(code)}\nEND_OF_CELL")


def _each_file(edit_of: Callable[[JsonObject], Edit | tuple[Edit, ...]], arguments: JsonObject) -> Action:
    """Return the edits of a tool that takes one file or several: paths, objects with a path, or contents by path."""
    files = first(arguments, (*PATH, *_FILES))
    if isinstance(files, dict):
        files = [{"path": path, "content": content} for path, content in files.items()]
    if not isinstance(files, list):
        return edit_of(arguments)
    edits: list[Edit] = []
    for file in files:
        found = edit_of(file if isinstance(file, dict) else {"path": file})
        edits += found if isinstance(found, tuple) else [found]
    return tuple(edits)


def _path(arguments: JsonObject) -> str:
    return string(first(arguments, PATH))


def _write(arguments: JsonObject) -> Edit:
    return Edit(_path(arguments), "create", new=kept(first(arguments, _CONTENT)))


def _edit(arguments: JsonObject) -> Edit | tuple[Edit, ...]:
    path, changes = _path(arguments), arguments.get("edits")
    edits = []
    for change in changes if isinstance(changes, list) and changes else [arguments]:
        old, new = kept(first(change, _OLD)), kept(first(change, _NEW))
        if old is None or new is None:
            edits.append(Edit(path))
        else:
            edits.append(Edit(path, "update", old, new) if old else Edit(path, "create", new=new))
    return edits[0] if len(edits) == 1 else tuple(edits)


def _read(arguments: JsonObject) -> Action:
    path = string(first(arguments, PATH) or "")
    return View(path, "image" if path.lower().endswith(_IMAGES) else "file")


def _editor(arguments: JsonObject) -> Action:
    if arguments.get("command") == "view":
        return _read(arguments)
    return _write(arguments) if arguments.get("command") == "create" else _edit(arguments)


def _move(arguments: JsonObject) -> Action:
    source = first(arguments, ("source", "from", "old_path", *PATH))
    return Edit(string(first(arguments, ("destination", "to", "new_path"))), moved_from=string(source))


def _patch(arguments: JsonObject) -> Action:
    if operation := arguments.get("operation"):
        kind = operation["type"].removesuffix("_file").replace("create", "add").title()
        return edits_of(f"*** {kind} File: {operation['path']}\n{operation.get('diff') or ''}")
    return edits_of(first(arguments, ("input", "patch", "patchText", "patch_text", "diff", "command")))


def _delegate(arguments: JsonObject) -> Action:
    if isinstance(tasks := arguments.get("tasks"), list) and tasks:
        roles = {string(task.get("role") or "") for task in tasks}
        prompts = "\n".join(shortened(task.get("prompt") or "", _TASK_END, _TASK_END) for task in tasks)
        return Delegate(prompts, roles.pop() if len(roles) == 1 else "")
    prompt = text_of(first(arguments, ("prompt", "message", "task", "items", "context", "script")))
    if len(prompt) > 100 and len(prompt.split(maxsplit=1)) == 1:
        prompt = ""  # Codex records it encrypted
    title = arguments.get("description") or str(arguments.get("task_name") or "").replace("_", " ")
    task = f"{title}\n{prompt}".strip()
    return Delegate(
        shortened(task, _TASK_END, _TASK_END),
        string(first(arguments, ("subagent_type", "agent_type", "agent_name", "agent")) or ""),
    )


def _target(arguments: JsonObject) -> str:
    return string(first(arguments, ("url", *PATH)) or "")


_BUILDERS: dict[str, Callable[[JsonObject], Action]] = {
    "python": lambda arguments: python_program(first(arguments, CODE)),
    "write": partial(_each_file, _write),
    "edit": partial(_each_file, _edit),
    "editor": _editor,
    "delete": partial(_each_file, lambda arguments: Edit(_path(arguments), "delete")),
    "move": _move,
    "patch": _patch,
    "read": _read,
    "image": lambda arguments: View(string(first(arguments, (*PATH, "image")) or ""), "image"),
    "screenshot": lambda arguments: View(string(arguments.get("url") or ""), "screenshot"),
    "page": lambda arguments: View(_target(arguments), "page"),
    "delegate": _delegate,
}
