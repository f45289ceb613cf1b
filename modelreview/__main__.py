import sys

from modelreview.cli import command

sys.exit(command())
