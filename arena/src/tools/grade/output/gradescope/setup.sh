#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
[ -f arena ] || cd source

if ! command -v javac > /dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y default-jdk-headless
fi

chmod +x arena
if ! ./arena --version; then
    echo "This build of the arena does not run on the base image. Choose a newer image," >&2
    echo "or write the autograder again with --arena-binary and a build for this image." >&2
    exit 1
fi
