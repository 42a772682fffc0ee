#include "opt/reflection/learned.h"

#include "frontend/types/type_name.h"

namespace aotc::reflection {

void Learned::add(llvm::ArrayRef<std::string> records) {
    keeper_.reason = nullptr;
    for (const llvm::StringRef record : records) {
        llvm::SmallVector<llvm::StringRef, 6> fields;
        record.split(fields, '\t');
        if (fields.size() >= 2) if_loadable([&] { add(fields); });
        has_any_ = true;
    }
}

const TypeDesc* Learned::type(llvm::StringRef name) {
    const TypeDesc*& known = parsed_[name];
    if (!known) known = parse_type_name(name, types_.entry_assembly());
    return known;
}

void Learned::add(llvm::ArrayRef<llvm::StringRef> fields) {
    const llvm::StringRef kind = fields[0];
    const TypeDesc* owner = type(fields[1]);
    if (kind == "loaded") {
        if (owner->is_array() && can_be_element(owner->element())) arrays_.push_back(owner);
        if (owner->is_instantiation()) instantiations_[owner->definition()].push_back(owner);
        return;
    }
    // A profile is not trusted to have met the constraints.
    if (owner->is_instantiation() &&
        !Generic::of({Origin::Kind::Type, owner->definition()})->instantiate(owner->arguments()))
        return;
    if (kind == "type") keeper_.type(owner);
    if (kind == "members") keeper_.members(owner, kAnyMember & ~kNestedTypes);
    if (fields.size() < 3 || !owner->token()) return;
    if (const FieldDesc* field = kind == "field" ? owner->find_field(fields[2]) : nullptr) keeper_.field(field);

    unsigned parameter_count = 0;
    if (kind != "method" || fields.size() < 4 || fields[3].getAsInteger(10, parameter_count)) return;
    llvm::SmallVector<const TypeDesc*, 4> arguments;
    for (const llvm::StringRef argument : fields.drop_front(4)) arguments.push_back(type(argument));
    for (const MethodDesc* method : owner->overloads(fields[2]))
        if_loadable([&] {
            if (method->signature().parameters.size() != parameter_count) return;
            if (arguments.empty()) return keeper_.method(method);
            const std::optional<Generic> generic = Generic::of({Origin::Kind::Method, method});
            if (const std::optional<Origin> made = generic ? generic->instantiate(arguments) : std::nullopt)
                keeper_.method(made->as<MethodDesc>());
        });
}

void Learned::keep_instantiations_of(const TypeDesc* definition) {
    const auto found = instantiations_.find(definition);
    if (found == instantiations_.end()) return;
    for (const TypeDesc* type : std::exchange(found->second, {}))
        if (Generic::of({Origin::Kind::Type, definition})->instantiate(type->arguments())) keeper_.type(type);
}

void Learned::keep_arrays() {
    for (const TypeDesc* array : std::exchange(arrays_, {})) keeper_.type(array);
}

} // namespace aotc::reflection
