#include "opt/reflection/defaults.h"

namespace aotc::reflection {

// C# starts such names with an angle bracket, and F# puts an @ in them.
bool is_compilers_own(const TypeDesc* type) {
    const llvm::StringRef name = type->name();
    if (name.starts_with("<>f__AnonymousType")) return false;
    return name.starts_with("<") || name.contains('@') ||
           (type->enclosing_type() && is_compilers_own(type->enclosing_type()));
}

void Defaults::add(const TypeDesc* type, Use use) {
    if (type->is_open() || type->is_placeholder() || type->depth() > kDeepestGuess || is_compilers_own(type)) return;
    if (!subjects_.insert({type, uint8_t(use)})) return;
    guesser_.add_candidate(type);
    if (type->element()) add(type->element(), use);
    for (const TypeDesc* argument : type->arguments()) add(argument, use);
}

void Defaults::want(const MethodDesc* reason, Members kinds, std::string_view name) {
    const auto includes = [&](const Wish& wish) { return (kinds & ~wish.kinds) == 0 && wish.name == name; };
    if (llvm::none_of(wishes_, includes)) wishes_.push_back({reason, kinds, std::string(name)});
}

void Defaults::apply() {
    if (wishes_.empty()) return;
    for (; searched_ < subjects_.size(); ++searched_) if_loadable([&] { add_data_of(subjects_[searched_].first); });
    for (Wish& wish : wishes_)
        for (; wish.served < subjects_.size(); ++wish.served) {
            keeper_.reason = wish.reason;
            const auto [type, use] = subjects_[wish.served];
            if_loadable([&] { serve(wish, type, Use(use)); });
        }
}

void Defaults::add_data_of(const TypeDesc* type) {
    const auto mention = [&](const TypeDesc* data) {
        if (data->is_byref() || !can_be_argument(data)) return;
        add(data, Use::Named);
        // What stands in for a collection may be chosen by any of its interfaces.
        guesser_.add_wanted(data);
        if (data->is_array()) guesser_.add_item(data->element());
        if (!data->is_nullable() && !data->is_delegate())
            for (const TypeDesc* argument : data->arguments()) guesser_.add_item(argument);
        if (data->is_instantiation())
            for (const TypeDesc* interface : data->interfaces()) guesser_.add_wanted(interface);
    };
    for (; type && type->token() && provenances_.is_own(type->assembly()); type = type->base()) {
        for (const FieldDesc* field : type->instance_fields())
            if (field->is_public()) mention(field->type());
        for (const MethodDesc* method : type->methods()) {
            if (!method->is_public() || method->is_static()) continue;
            if (method->name().starts_with("get_")) mention(method->signature().result);
            if (method->is_constructor() && !type->is_delegate())
                llvm::for_each(method->signature().parameters, mention);
        }
    }
}

void Defaults::serve(const Wish& wish, const TypeDesc* type, Use use) {
    if (use == Use::Named && (type->is_value_type() || type->is_array())) keeper_.type(type);
    // Nested types are subjects in their own right, or not at all.
    const Members kinds = wish.kinds & kAnyMember & (wish.name.empty() ? ~kNestedTypes : kEverything);
    Members foreign = kinds & kPublic;
    if (wish.name.empty()) foreign &= kPublicProperties | kPublicFields | (use == Use::Named ? kPublicConstructors : 0);

    for (const TypeDesc* level = type; level; level = level->base(), foreign &= ~kConstructors) {
        if (provenances_.is_own(level->assembly())) {
            keeper_.declared_members(level, level == type ? kinds : kinds & ~kConstructors, wish.name);
            continue;
        }
        if (wish.name.empty() && (level->is("System", "MulticastDelegate") || level->is("System", "Array"))) return;
        keeper_.declared_members(level, foreign | (level->is_object() ? kinds & kPublicMethods : 0), wish.name);
        if (use == Use::Named && level->is_instantiation() && wish.name.empty() && (kinds & kPublicMethods))
            for (const MethodDesc* method : level->methods())
                if (method->is_public() && method->is_virtual()) keeper_.method(method);
    }
    // The members of an interface do not include those of the interfaces that it extends, so code asks those too.
    if (type->is_interface())
        for (const TypeDesc* extended : type->interfaces()) serve(wish, extended, use);
}

} // namespace aotc::reflection
