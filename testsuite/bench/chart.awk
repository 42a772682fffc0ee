# Draws each program's speeds beside ilc's as an SVG bar chart.

function text(x, y, anchor, words) { printf "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, words }
function bar(x, y, width, colour) { printf "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x, y, width, BAR, colour }

END {
    LEFT = 160; TOP = 50; UNIT = 160; BAR = 7; ROW = 30; TICKS = 3
    count = split("jit aotc trained", contenders)
    split("warmed-up JIT,aotc,aotc trained", labels, ",")
    split("#a0a0a0 #8ab4e8 #1f5fb0", colours)
    for (p = 1; p <= program_count; p++) if ((programs[p], "ilc", "seconds") in best) timed[++rows] = programs[p]
    bottom = TOP + rows * ROW

    printf "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n",
        LEFT + (TICKS + 1) * UNIT, bottom + 30
    print "<rect width='100%' height='100%' fill='white'/>"
    text(LEFT, 16, "start", "Speed, as a multiple of ilc --Ot's")
    for (c = 1; c <= count; c++) {
        bar(LEFT + (c - 1) * 130, 28, 14, colours[c])
        text(LEFT + (c - 1) * 130 + 18, 36, "start", labels[c])
    }
    for (r = 1; r <= rows; r++) {
        y = TOP + (r - 1) * ROW
        text(LEFT - 8, y + 15, "end", name[timed[r]])
        for (c = 1; c <= count; c++)
            if (time = ratio(timed[r], contenders[c], "ilc", "seconds")) bar(LEFT, y + (c - 1) * BAR, UNIT / time, colours[c])
    }
    for (tick = 0; tick <= TICKS; tick++) {
        printf "<path d='M%d %dV%d' stroke='%s'/>\n", LEFT + tick * UNIT, TOP - 5, bottom, tick == 1 ? "black" : "#d0d0d0"
        text(LEFT + tick * UNIT, bottom + 16, "middle", tick)
    }
    print "</svg>"
}
