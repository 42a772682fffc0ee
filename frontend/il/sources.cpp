#include "frontend/il/sources.h"

#include "frontend/il/body.h"
#include "frontend/il/supplied.h"
#include "frontend/runtime/runtime.h"

#include <algorithm>

namespace aotc::il {

const Statement& MethodSource::at(uint32_t il_offset) const {
    const auto next = std::ranges::upper_bound(statements, il_offset, {}, &Statement::il_offset);
    return next == statements.begin() ? *next : *std::prev(next);
}

const MethodSource* Sources::of(const MethodDesc* method) {
    std::unique_lock lock(mutex_);
    if (const auto known = by_method_.find(method); known != by_method_.end()) return known->second;
    lock.unlock();
    const MethodDesc* definition = written_definition(method);
    lock.lock();
    if (!definition) return by_method_[method] = nullptr;
    const auto [entry, is_new] = by_definition_.try_emplace(definition);
    if (is_new) entry->second = load(definition);
    return by_method_[method] = entry->second.get();
}

std::vector<std::string> Sources::warnings() const {
    std::vector<std::string> all;
    for (const auto& [assembly, problems] : problems_)
        all.push_back(*problems.begin() + "\n  for its lines and variables, build " + std::string(assembly) +
                      " with <DebugType>portable</DebugType>, and keep the .pdb beside the .dll");
    return all;
}

// The definition whose IL is compiled for the method, or null.
const MethodDesc* Sources::written_definition(const MethodDesc* method) const {
    if (!method->has_il() && !method->is_synthetic()) return nullptr;
    try {
        const Body body = body_to_compile(runtime_, method);
        return body.is_generated() ? nullptr : body.owner()->definition();
    } catch (const InputError&) {
        return nullptr; // import reports it
    }
}

std::unique_ptr<MethodSource> Sources::load(const MethodDesc* definition) try {
    const metadata::Pdb* pdb = pdb_of(definition->assembly());
    if (!pdb) return nullptr;
    const uint32_t row = definition->token().row();
    const std::vector<metadata::SequencePoint> points = pdb->sequence_points(row);
    auto shown = std::ranges::find_if_not(points, &metadata::SequencePoint::is_hidden);
    if (shown == points.end()) return nullptr;

    MethodSource source{.locals = pdb->locals(row),
                        .hoisted_scopes = pdb->hoisted_scopes(row),
                        .parameter_names = definition->assembly()->module().parameter_names_of(row),
                        .is_class_library = definition->assembly()->is_in_pack()};
    uint32_t document = 0;
    std::string_view file;
    for (auto point = points.begin(); point != points.end(); ++point) {
        if (!point->is_hidden()) shown = point;
        if (std::exchange(document, shown->document) != shown->document)
            file = *files_.insert(pdb->document_path(document)).first;
        source.statements.push_back({point->il_offset, point->is_hidden(), file, shown->line, shown->column});
    }
    return std::make_unique<MethodSource>(std::move(source));
} catch (const InputError& error) {
    complain(definition->assembly(), error.what());
    return nullptr;
}

// Libraries often come without a PDB, so only the program's own is missed.
const metadata::Pdb* Sources::pdb_of(const Assembly* assembly) {
    const auto [entry, is_new] = pdbs_.try_emplace(assembly);
    if (!is_new) return entry->second.get();
    entry->second = metadata::open_pdb(assembly->module());
    if (!entry->second && assembly == runtime_.types.entry_assembly())
        complain(assembly, assembly->path() + ": there is no PDB in it or beside it");
    return entry->second.get();
}

void Sources::complain(const Assembly* assembly, const std::string& problem) {
    problems_[assembly->name()].insert(problem);
}

} // namespace aotc::il
