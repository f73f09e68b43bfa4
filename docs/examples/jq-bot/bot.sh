#!/bin/sh
# Without --unbuffered, jq would keep its answers in a buffer, and the referee would never see them.
exec jq --unbuffered --compact-output --from-file "$(dirname "$0")/strategy.jq"
