# Prints one table for each metric, with a geometric mean after each group of programs.

# Prints the peer's values, in `unit`s of `scale`, and the contenders' ratios to them; as speeds if `inverted`.
function table(title, metric, peer, contenders, unit, scale, inverted,    all, columns, count, logs, rows, p, c, program, value) {
    if (!((peer, metric) in measured)) return
    split(contenders, all)
    for (c = 1; c in all; c++) if ((all[c], metric) in measured) columns[++count] = all[c]

    printf "\n%s\n%-22s%14s", title, "", peer ", " unit
    for (c = 1; c <= count; c++) printf "%12s", columns[c]
    for (p = 1; p <= program_count; p++) {
        program = programs[p]
        if (!((program, peer, metric) in best)) continue
        printf "\n%-22s%14.2f", name[program], best[program, peer, metric] / scale
        for (c = 1; c <= count; c++) {
            value = ratio(program, columns[c], peer, metric)
            if (value && inverted) value = 1 / value
            printf "%12s", value ? sprintf("%.3f", value) : "-"
            if (!value) continue
            logs[group[program], c] += log(value)
            rows[group[program], c]++
        }
        if (group[program] == "start" || group[programs[p + 1]] == group[program]) continue
        printf "\n%-36s", "geometric mean of " group[program]
        for (c = 1; c <= count; c++)
            printf "%12s", rows[group[program], c] ? sprintf("%.3f", exp(logs[group[program], c] / rows[group[program], c])) : "-"
    }
    print ""
}

END {
    builds = "aotc trained foreign stale counting"
    table("Speed: ilc's run time / this one's (higher is better)", "seconds", "ilc", "jit " builds, "s", 1, 1)
    table("Instructions run, over ilc's (lower is better)", "instructions", "ilc", builds, "G", 1e9, 0)
    table("Start-up time, over ilc's (lower is better)", "start", "ilc", builds, "ms", 1e-3, 0)
    table("Build CPU time, over ilc's (lower is better; trained is two builds and a run)", "cpu", "ilc", builds, "s", 1, 0)
    table("Build speed, over that on one thread (higher is better)", "elapsed", "one_thread", "two_threads", "s", 1, 1)
    table("Peak build memory, over ilc's (lower is better)", "memory", "ilc", builds, "MiB", 1, 0)
    table("Stripped size, over ilc's (lower is better)", "size", "ilc", builds, "MiB", 1048576, 0)
    table("Stripped size at -Os, over ilc's default (lower is better)", "size", "default", "small", "MiB", 1048576, 0)
}
