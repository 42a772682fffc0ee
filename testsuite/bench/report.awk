# Turns lines of "PROGRAM CONTENDER METRIC VALUE" into one table for each metric. The lowest value of each kind counts.

!($1 in known) { known[$1]; programs[++program_count] = $1 }
!(($1, $2, $3) in best) || $4 + 0 < best[$1, $2, $3] { best[$1, $2, $3] = $4 + 0; measured[$2, $3] }

# Prints ilc's values, in `unit`s of `scale`, and the other contenders' ratios to them; as speeds if `inverted`.
function table(metric, title, unit, scale, inverted,    all, columns, count, logs, rows, p, c, name, ratio) {
    if (!(("ilc", metric) in measured)) return
    split("jit aotc trained foreign stale counting", all)
    for (c = 1; c in all; c++) if ((all[c], metric) in measured) columns[++count] = all[c]

    printf "\n%s\n%-18s%12s", title, "", "ilc, " unit
    for (c = 1; c <= count; c++) printf "%10s", columns[c]
    for (p = 1; p <= program_count; p++) {
        name = programs[p]
        if (!((name, "ilc", metric) in best)) continue
        printf "\n%-18s%12.2f", name, best[name, "ilc", metric] / scale
        for (c = 1; c <= count; c++) {
            if (!((name, columns[c], metric) in best)) {
                printf "%10s", "-"
                continue
            }
            ratio = best[name, columns[c], metric] / best[name, "ilc", metric]
            if (inverted) ratio = 1 / ratio
            printf "%10.3f", ratio
            logs[c] += log(ratio)
            rows[c]++
        }
    }
    printf "\n%-30s", "geometric mean"
    for (c = 1; c <= count; c++) printf "%10.3f", exp(logs[c] / rows[c])
    print ""
}

END {
    table("seconds", "Speed: ilc's run time / this one's (higher is better)", "s", 1, 1)
    table("instructions", "Instructions run, over ilc's (lower is better)", "G", 1e9, 0)
    table("cpu", "Build CPU time, over ilc's (lower is better; trained is two builds and a run)", "s", 1, 0)
    table("memory", "Peak build memory, over ilc's (lower is better)", "MiB", 1, 0)
    table("size", "Stripped size, over ilc's (lower is better)", "MiB", 1048576, 0)
}
