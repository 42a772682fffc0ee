# Reads lines of "GROUP/NAME CONTENDER METRIC VALUE" for the report and the chart. The lowest value of each kind counts.

!($1 in group) {
    programs[++program_count] = $1
    group[$1] = name[$1] = $1
    sub("/.*", "", group[$1])
    sub(".*/", "", name[$1])
}
!(($1, $2, $3) in best) || $4 + 0 < best[$1, $2, $3] { best[$1, $2, $3] = $4 + 0; measured[$2, $3] }

# The contender's value over the peer's, or 0 if either was not measured.
function ratio(program, contender, peer, metric) {
    if (!((program, contender, metric) in best) || !((program, peer, metric) in best)) return 0
    return best[program, contender, metric] / best[program, peer, metric]
}
