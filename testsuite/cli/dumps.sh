# The IR of chosen methods, as text and as pages.
# shellcheck shell=bash disable=SC2154

test_dump_and_timings() {
    exits 0 "$aotc" build app.dll -o out --cpu native --dump '*Probe*Main*' --timings
    says Probe link total "methods imported"
    prints hello ./out
}

test_dumps_are_the_same_at_any_thread_count() {
    "$aotc" build app.dll -o out --dump 'System.String::*' -j 1 >serial
    grep -q '^; System.String::' serial
    "$aotc" build app.dll -o out --dump 'System.String::*' -j 4 | cmp - serial
    same "$(sed -n 's/^; \(System.String::.*\) after .*/\1/p' serial | uniq | sort | uniq -d)" ""
}

test_dump_as_pages() {
    compile page.dll 'class Box<T> { public static int Sum(int[] all) { int sum = 0; foreach (int x in all) sum += x; return sum; } }
        class Page { static int Main(string[] words) => Box<int>.Sum(new int[words.Length]) + "<script>&".IndexOf(words[0]); }'
    builds page.dll -o out --dump 'Page::Main*' --dump-html pages/new
    same "$(find pages -type f | wc -l)" 1
    said=$(cat pages/new/Page__Main*.html)
    says "<h2>inline, round 1</h2>" "<h2>code generation</h2>" "<ins>" "<del>" "<svg" 'class="back"' "&lt;script&gt;&amp;"
    if grep -Eq '<script|<link|src=|url\(|href="[^#]' <<<"$said"; then die "the page is not self-contained"; fi
    exits 1 "$aotc" build page.dll -o out --dump 'Page::Main*' --dump-html page.dll/pages && says page.dll/pages
    misuses build page.dll -o out --dump-html pages
}
