n=$(sh "$1") || exit
echo "$n" >>"$SEEN/measured"
case $n in *[13579]) parity=odd ;; *) parity=even ;; esac
echo "{\"score\": $n, \"parity\": \"$parity\"}"
