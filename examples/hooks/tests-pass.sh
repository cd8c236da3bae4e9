#!/bin/sh
# Runs its arguments as a test command if the work tree has changes. A failure
# sends the agent back to work, with the end of the output.
[ -n "$(git status --porcelain)" ] || exit 0
output=$("$@" 2>&1) && exit 0
printf 'The tests fail. Fix them before you stop.\n%s\n' "$(printf '%s\n' "$output" | tail -n 30)" >&2
exit 2
