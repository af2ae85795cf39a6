"""This checkout, for the tests that install or clone it."""

import subprocess

from rig import ROOT


def in_checkout(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def snapshot(repository):
    """A repository that holds the files as they are now, committed or not."""
    in_checkout("git", "init", "--quiet", "--bare", repository)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email="]
    in_checkout(*git, "add", "--all")
    in_checkout(*git, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Snapshot")
    return repository
