#!/usr/bin/env bash
# Writes KenLM's score for each line of test.txt, under its models of train.txt. Both texts are
# sentences of our docs. It needs lmplz and query of KenLM 0.3.0 on the PATH.
# The last new word of train.txt must occur once, or lmplz miscounts it (kpu/kenlm, issue 427).
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f model.arpa' EXIT

for flags in "-o 2" "-o 3" "-o 5" "-o 3 --prune 0 0 1"; do
    lmplz $flags -S 100M --discount_fallback <train.txt >model.arpa
    scores=$(query -v sentence model.arpa <test.txt | awk '/^Total:/ { print $2 }' | xargs)
    printf '%s\t%s\n' "$flags" "$scores"
done >scores.tsv
