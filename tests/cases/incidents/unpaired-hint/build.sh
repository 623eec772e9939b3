#!/bin/sh
cmake -S "$(dirname "$0")" -B "$1" \
  -DPython3_FIND_VIRTUALENV=ONLY
