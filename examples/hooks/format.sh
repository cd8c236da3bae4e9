#!/bin/sh
# Formats the Go files that have changed, and tells the model which it rewrote.
# With jq at hand, `jq -r '.tool.paths[]'` gives just the files of this edit.
git -c core.quotePath=false ls-files --modified --others --exclude-standard -- '*.go' | while IFS= read -r file; do
	if [ -f "$file" ] && [ -n "$(gofmt -l -w "./$file")" ]; then
		echo "gofmt rewrote $file; read it again before the next edit."
	fi
done
