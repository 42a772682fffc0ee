// The whole compiler in one call: assemblies in, a native object out.
#pragma once

#include "backend/driver/method_record.h"
#include "frontend/library/library_interface.h"
#include "frontend/runtime/runtime.h"
#include "opt/options.h"
#include "opt/reflection/options.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace aotc {

// How much a result tells.
enum class Detail : uint8_t { Totals, Methods, Assembly };

struct CompileRequest {
    std::string entry_assembly;
    std::vector<std::string> references; // of those with one name, the first is used
    Product product = Product::Program;
    TargetFacts target;
    Knobs knobs;
    CodeOptions code;
    ReflectionOptions reflection;
    std::vector<std::string> profiles;
    bool instrument = false;          // the profile writer must then be among the references
    std::string default_profile_path; // where an instrumented program writes when AOTC_PROFILE is not set
    unsigned threads = 0;             // 0: all cores
    std::string object_path;          // empty: the code is made and dropped
    Detail detail = Detail::Totals;
    bool explains_inlining = false;
    std::string explained_name; // if there is one, the compilation ends after optimizing, with an explanation

    // Both are called from one thread at a time. `total` is 0 while it is not known.
    std::function<void(std::string_view stage, size_t done, size_t total)> on_progress;
    std::function<void(std::string_view message)> on_warning;
};

struct CompileResult {
    struct Stage {
        std::string name;
        double seconds;
    };

    std::vector<Stage> stages;
    std::vector<std::string> assemblies; // the files that were opened
    std::vector<Stage> phases; // the time of all threads in each step of a method, if the request asks for methods
    size_t methods_imported = 0;
    size_t methods_compiled = 0;
    size_t types_constructed = 0;
    size_t code_bytes = 0;
    // For each profile's path, how much of the work that it counted lies in code that the program still has.
    std::vector<std::pair<std::string, double>> matched_shares;
    // These three only if the request asks for them.
    std::vector<MethodRecord> methods;          // by name
    std::vector<MethodRecord> vanished_methods; // the name and heat of those that ran in training and have no code
    std::vector<InlineRecord> inlining;         // also of methods that were then inlined everywhere
    LibraryInterface library;
    std::string explanation; // of what keeps the explained name in the program, for people
};

// Throws InputError, whose message may list several errors, or CompilerBug.
CompileResult compile(const CompileRequest& request);

} // namespace aotc
