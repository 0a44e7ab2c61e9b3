"""Runs the commands of the README and the manual, and checks their answers, links and flags.

Usage: python docs/check/check_manual.py BINARY [PAGE...]

It needs `voxnav-bench` beside the binary, the Python client's dependencies, curl, jq, openssl, redis-server and haproxy.
The opening fence of a block says what to do with it:

    sh, python              run it, after the page's earlier blocks; any error fails, an HTTP status of 400 or more too
    sh fails                run it; its last command must fail
    json answer             what the last command of the block before prints; "…" stands for what is left out
    text answer             all that the block before prints, likewise
    LANGUAGE file=NAME      save it under that name, for a later block to use
    sh ci=SCRIPT            that script runs it
    sh unrun=REASON         it cannot run in CI, for one of the REASONS below
    text figure             it is a drawing

Any other block is a fault.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import references
from answers import check_answer
from pages import ROOT, Block, Fault, Page, read_page
from terminal import run_blocks

REASONS = {
    "docker": "it needs a Docker daemon and an image registry",
    "kubernetes": "it needs a cluster",
    "systemd": "it installs a service on the machine; the service's tests run the unit's ExecStart",
    "benchmark": "it needs a release build and minutes of a quiet machine",
}
# Every command on these pages has the same reason, and needs no mark.
UNRUN_PAGES = {"docs/performance.md": "benchmark"}


@dataclass
class Report:
    ran: int = 0
    compared: int = 0
    not_run: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def check_blocks(page: Page, binary: Path, known: set[str]) -> Report:
    report = Report()
    runnable: list[Block] = []
    answers: dict[Block, Block] = {}
    try:
        for block in page.blocks:
            reason = block.value if block.mark == "unrun" else UNRUN_PAGES.get(page.name)
            match block.language, block.mark:
                case "sh", "" | "unrun" if reason in REASONS:
                    references.check_without_running(block, known)
                    report.not_run.append(f"{block.place}: {REASONS[reason]}. Its syntax and names are checked")
                case "sh", "ci":
                    references.check_run_by(block, block.value)
                    report.not_run.append(f"{block.place}: {block.value} runs it")
                case ("sh", "" | "fails") | ("python", "") | (_, "file"):
                    runnable.append(block)
                case "json" | "text", "answer" if runnable:
                    answers[block] = runnable[-1]
                case "text", "figure":
                    report.not_run.append(f"{block.place}: it is a drawing")
                case _:
                    raise Fault(f"{block.place}: the block is neither run nor marked; see {Path(__file__).name}")
        if runnable:
            with tempfile.TemporaryDirectory() as folder:
                printed = run_blocks(runnable, binary, Path(folder))
            report.ran = len(runnable)
            for shown, block in answers.items():
                check_answer(shown, printed[block])
                report.compared += 1
    except Fault as fault:
        report.faults.append(str(fault))
    return report


def main(binary: Path, names: list[str]) -> int:
    names = names or ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
    pages = [read_page(name) for name in names]
    known = references.known_names(binary)
    faults = [*references.broken_links(), *references.unlisted_pages(pages)]
    faults += [fault for page in pages for fault in references.unknown_flags(page, known)]
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda page: check_blocks(page, binary, known), pages))
    for report in reports:
        faults += report.faults
        for line in report.not_run:
            print("not run:", line)
    for fault in faults:
        print("FAULT:", fault)
    ran = sum(report.ran for report in reports)
    compared = sum(report.compared for report in reports)
    print(f"{len(pages)} pages: {ran} blocks run, {compared} answers compared, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
