"""Runs both papers' experiments, and writes docs/design/reproduction.md with its pictures.

Stop it at any time: run again, it resumes from its data folder.
"""

import argparse
import os
import shutil
import string
from pathlib import Path

import controllers
import factorial
import node_encoding
import teams
from claims import CLAIMS
from evidence import table
from lab import ROOT, Lab
from runs import PAPER, by_key, results

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 scripts/reproduce", description=__doc__)
    parser.add_argument("--brood", default="brood", help="the program (default: brood on the PATH)")
    parser.add_argument("--data", default="brood-data/reproduction", help="the data folder (default: %(default)s)")
    parser.add_argument("--docs", type=Path, help="the folder to write into (default: the repository's docs)")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1, help="(default: all cores)")
    parser.add_argument("--small", action="store_true", help="try the script on experiments too small to mean anything")
    options = parser.parse_args()
    if shutil.which(options.brood) is None:
        parser.error(f"{options.brood} is not found: run `go install .`, or name the program with --brood")
    if options.small and options.docs is None:
        parser.error("--small needs --docs, so that it leaves the real page alone")
    docs = options.docs or ROOT / "docs"
    lab = Lab(options.brood, options.data + ("-small" if options.small else ""), options.threads, options.small)

    paper = by_key(results(lab, PAPER))
    findings = {claim: claim.finding(lab, paper) for claim in CLAIMS}
    sections = (
        factorial.sections(lab, findings)
        | controllers.sections(lab, paper, findings)
        | node_encoding.sections(lab, paper)
        | teams.sections(lab)
    )
    sections["experiments"] = table(
        ["Experiment", "Digest"], ([f"`{command}`", f"`{digest[:16]}`"] for command, digest in lab.experiments)
    )
    if lab.contradicted and not lab.small:
        print("The results contradict these sentences of page.md:", *lab.contradicted, sep="\n  ")
        if options.docs is None:
            raise SystemExit("The page is unchanged. To see the new tables, write them elsewhere with --docs.")
    (docs / "images").mkdir(parents=True, exist_ok=True)
    (docs / "design").mkdir(exist_ok=True)
    controllers.draw(lab, docs / "images")
    page = string.Template((HERE / "page.md").read_text(encoding="utf-8")).substitute(sections)
    (docs / "design" / "reproduction.md").write_text(page, encoding="utf-8")
    print("Wrote", docs / "design" / "reproduction.md")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. The same command resumes.") from None
