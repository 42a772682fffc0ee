// The report of a build as one HTML page that needs no other file.
//
// The page is fixed text from report_page/, and one block of JSON from which its script draws what is in view. So a
// name from the program is never markup, and the size of the program decides only how long the JSON is.
#pragma once

#include "backend/driver/compile.h"

namespace aotc {

// What the page tells beyond the compilation.
struct BuildFacts {
    std::string output_name;
    uint64_t output_bytes = 0;
    std::string target;
    std::vector<CompileResult::Stage> stages; // with training and the link
    size_t training_runs = 0;                 // theirs are the last of the result's profiles
};

std::string report_page(const CompileResult& result, const BuildFacts& build);

} // namespace aotc
