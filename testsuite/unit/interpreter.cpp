// An address is an object's number in the upper half and an offset in the lower. Exceptions take two passes, as at run
// time: filters choose the handler before any fault handler runs.
#include "testsuite/unit/interpreter.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <variant>

namespace aotc::testing {

int64_t Heap::allocate(const TypeDesc* type, size_t size) {
    objects.push_back({type, std::vector<uint8_t>(size)});
    return int64_t(objects.size()) << 32;
}

int64_t Heap::allocate_array(const TypeDesc* type, size_t length) {
    const int64_t array = allocate(type, layout::kArrayElements + length * type->element()->size());
    store(array + layout::kLength, Access::I32, int64_t(length));
    return array;
}

int64_t Heap::address_of(Runtime& runtime, const Symbol* symbol) {
    constexpr size_t kSymbolSize = 256;
    if (symbol->kind == SymbolKind::Constructible) symbol = runtime.symbols.get(SymbolKind::MethodTable, symbol->type);
    int64_t& address = symbols_[symbol];
    if (address != 0) return address;
    const bool is_string = symbol->kind == SymbolKind::StringLiteral;
    const TypeDesc* type = is_string                                 ? runtime.types.well_known(WellKnown::String)
                           : symbol->kind == SymbolKind::RuntimeType ? runtime.types.well_known(WellKnown::RuntimeType)
                                                                     : symbol->type;
    address = allocate(type, kSymbolSize + 2 * symbol->text.size());
    if (is_string) store(address + layout::kLength, Access::I32, int64_t(symbol->text.size()));
    for (const auto [index, unit] : llvm::enumerate(symbol->text))
        store(address + layout::kStringCharacters + 2 * int64_t(index), Access::U16, unit);
    if (symbol->kind == SymbolKind::FieldData) {
        const auto data = symbol->field->rva_data();
        object_at(address).bytes.assign(data.begin(), data.end());
    }
    return address;
}

Heap::Object& Heap::object_at(int64_t address) {
    const uint64_t index = (uint64_t(address) >> 32) - 1;
    if (index >= objects.size()) throw std::logic_error("an access through a null or wild pointer");
    return objects[index];
}

uint8_t* Heap::bytes_at(int64_t address, size_t size) {
    std::vector<uint8_t>& bytes = object_at(address).bytes;
    if (uint32_t(address) + size > bytes.size()) throw std::logic_error("an access outside its object");
    return bytes.data() + uint32_t(address);
}

int64_t Heap::load(int64_t address, Access access) {
    if (access == Access::V128) throw std::logic_error("the interpreter has no vectors");
    uint64_t bits = 0;
    std::memcpy(&bits, bytes_at(address, size_of(access)), size_of(access));
    return access == Access::U8 || access == Access::U16 ? int64_t(bits)
                                                         : llvm::SignExtend64(bits, 8 * size_of(access));
}

void Heap::store(int64_t address, Access access, int64_t bits) {
    if (access == Access::V128) throw std::logic_error("the interpreter has no vectors");
    std::memcpy(bytes_at(address, size_of(access)), &bits, size_of(access));
}

std::string Execution::to_string() const {
    return llvm::formatv("{0} ({1}), calls ({2})", exception.empty() ? "returns" : "throws " + exception,
                         llvm::make_range(results.begin(), results.end()),
                         llvm::make_range(calls.begin(), calls.end()));
}

namespace {

constexpr uint32_t kMostSteps = 1'000'000;

int64_t observable(int64_t bits, Type type) {
    const bool is_nan = (type == Type::F32 && std::isnan(std::bit_cast<float>(int32_t(bits)))) ||
                        (type == Type::F64 && std::isnan(std::bit_cast<double>(bits)));
    return is_nan ? -1 : bits;
}

class Interpreter {
public:
    Interpreter(const Function& function, llvm::ArrayRef<int64_t> arguments, Heap heap)
        : function_(function), arguments_(arguments), heap_(std::move(heap)), values_(function.value_limit()) {}

    Execution run();

private:
    // The funclet that has come to its end; Region::None for the method itself.
    struct Stop {
        Region funclet = Region::None;
        bool accepts = false;
    };
    using Thrown = std::optional<int64_t>;

    Stop run_from(Block block);
    Block take_edge(Block from, size_t successor);
    std::variant<Block, Stop> raise(Region region, int64_t exception);
    Block find_catch(Region try_region, int64_t exception);
    Thrown execute(Value value);
    Thrown guard(const Inst& inst, int64_t a, int64_t b);
    std::optional<int64_t> access_memory(const Inst& inst, int64_t a, int64_t b, int64_t c);
    int64_t call(Value value);
    int64_t get(Value value);
    int64_t operand(Value value, size_t index) {
        return index < function_.operands(value).size() ? get(function_.operand(value, index)) : 0;
    }

    [[nodiscard]] const RegionData& data(Region region) const { return function_.regions[index_of(region)]; }
    [[nodiscard]] Region funclet(Region region) const {
        while (data(region).kind == RegionKind::Try) region = data(region).parent;
        return region;
    }
    int64_t address_of(SymbolKind kind, const TypeDesc* type) {
        return heap_.address_of(*function_.runtime, function_.runtime->symbols.get(kind, type));
    }
    bool is_instance(int64_t object, const TypeDesc* type) {
        return object != 0 && can_cast(heap_.object_at(object).type, type);
    }
    Thrown throw_if(bool fails, std::string_view name) {
        return fails ? Thrown(heap_.allocate(function_.runtime->types.core_type("System", name), 0)) : std::nullopt;
    }

    const Function& function_;
    llvm::ArrayRef<int64_t> arguments_;
    Heap heap_;
    SideTable<Value, int64_t> values_;
    SideTable<Slot, int64_t> slots_;
    SideTable<Region, llvm::ArrayRef<Edge>> handlers_; // of a try that has been entered
    SideTable<Region, int64_t> exceptions_;            // of a handler
    Execution execution_;
    uint32_t steps_ = 0;
};

Execution Interpreter::run() {
    const size_t given = heap_.objects.size();
    for (const auto [index, slot] : llvm::enumerate(function_.slots))
        slots_[Slot(index)] = heap_.allocate(nullptr, slot.size);
    run_from(Function::kEntry);
    for (size_t index = 0; index < given; ++index) execution_.memory.push_back(heap_.objects[index].bytes);
    return execution_;
}

int64_t Interpreter::get(Value value) {
    const Inst& inst = function_[value];
    switch (inst.op) {
    case Op::Const: return inst.number;
    case Op::Address: return heap_.address_of(*function_.runtime, inst.symbol()) + inst.number;
    case Op::SlotAddress: return slots_[inst.slot()] + inst.slot_offset();
    default: return values_[value];
    }
}

Interpreter::Stop Interpreter::run_from(Block block) {
    for (;;) {
        if (++steps_ > kMostSteps) throw std::logic_error("the function does not finish");
        const Region region = function_[block].region;
        Thrown thrown;
        for (const Value value : function_[block].insts)
            if ((thrown = execute(value))) break;
        if (thrown) {
            const std::variant<Block, Stop> next = raise(region, *thrown);
            if (const Stop* stop = std::get_if<Stop>(&next)) return *stop;
            block = std::get<Block>(next);
            continue;
        }

        const Value last = function_.terminator(block);
        const int64_t a = operand(last, 0);
        size_t successor = 0;
        switch (function_[last].op) {
        case Op::Branch: successor = a != 0 ? 0 : 1; break;
        case Op::Switch: {
            const SwitchTable& table = function_.switch_tables[function_[last].number];
            successor = uint32_t(a) < table.cases.size() ? table.cases[a] : table.otherwise;
            break;
        }
        case Op::EnterTry:
            handlers_[Region(function_[last].number)] = llvm::ArrayRef(function_[block].successors).drop_front();
            break;
        case Op::Return:
            for (const Value result : function_.operands(last))
                execution_.results.push_back(observable(get(result), function_[result].type));
            return {};
        case Op::EndFault:
        case Op::EndFilter: return {funclet(region), a != 0};
        case Op::Unreachable: throw std::logic_error("an Unreachable was reached");
        default: break;
        }
        block = take_edge(block, successor);
    }
}

Block Interpreter::take_edge(Block from, size_t successor) {
    const Block to = function_[from].successors[successor].to;
    const size_t index = function_.predecessor_index(to, from);
    llvm::SmallVector<std::pair<Value, int64_t>, 8> moves; // they happen all at once
    for (const Value phi : function_.phis(to)) moves.emplace_back(phi, operand(phi, index));
    for (const auto [phi, bits] : moves) values_[phi] = bits;
    return to;
}

Block Interpreter::find_catch(Region try_region, int64_t exception) {
    bool is_accepted = false;
    for (const Edge edge : handlers_[try_region]) {
        const Region handler = function_[edge.to].region;
        const TypeDesc* taken = function_[function_[edge.to].insts.front()].type_desc();
        exceptions_[handler] = exception;
        const RegionKind kind = data(handler).kind;
        if (kind == RegionKind::Filter) is_accepted = run_from(edge.to).accepts;
        if (kind == RegionKind::FilteredCatch && is_accepted) return edge.to;
        if (kind == RegionKind::Catch && (taken == nullptr || is_instance(exception, taken))) return edge.to;
    }
    return Block::None;
}

std::variant<Block, Interpreter::Stop> Interpreter::raise(Region region, int64_t exception) {
    llvm::SmallVector<Block, 4> faults;
    Block target = Block::None;
    for (; region != Region::None && data(region).kind != RegionKind::Filter && target == Block::None;
         region = data(region).parent) {
        target = find_catch(region, exception);
        for (const Edge edge : handlers_[region].take_until([&](Edge edge) { return edge.to == target; }))
            if (data(function_[edge.to].region).kind == RegionKind::Fault) faults.push_back(edge.to);
    }
    // An exception that leaves a fault handler takes the place of this one.
    for (const Block fault : faults)
        if (const Stop stop = run_from(fault); stop.funclet != function_[fault].region) return stop;
    if (target != Block::None) return target;
    if (region == Region::None) execution_.exception = heap_.object_at(exception).type->name();
    return Stop{region}; // a filter that throws declines
}

Interpreter::Thrown Interpreter::execute(Value value) {
    const Inst& inst = function_[value];
    if (inst.op == Op::Phi) return std::nullopt;
    const int64_t a = operand(value, 0);
    const int64_t b = operand(value, 1);
    const int64_t c = operand(value, 2);
    if (const Thrown thrown = guard(inst, a, b)) return thrown;

    const Type from = function_.operands(value).empty() ? Type::Void : function_[function_.operand(value, 0)].type;
    std::optional<int64_t> result = compute(inst, from, a, b);
    if (!result) result = access_memory(inst, a, b, c);
    switch (inst.op) {
    case Op::Param: result = arguments_[inst.number]; break;
    case Op::Select: result = a != 0 ? b : c; break;
    case Op::Call:
    case Op::CallVirtual:
    case Op::CallIndirect:
    case Op::CallNative: result = call(value); break;
    case Op::IsInstance: result = is_instance(a, inst.type_desc()); break;
    case Op::TypeObject: result = address_of(SymbolKind::RuntimeType, heap_.object_at(a).type); break;
    case Op::HandlerEntry: result = exceptions_[function_[inst.block].region]; break;
    default: break;
    }
    if (!result && inst.type != Type::Void)
        throw std::logic_error("cannot interpret " + std::string(info(inst.op).name));
    values_[value] = result.value_or(0);
    return std::nullopt;
}

Interpreter::Thrown Interpreter::guard(const Inst& inst, int64_t a, int64_t b) {
    constexpr std::string_view kFaults[] = {"NullReferenceException", "IndexOutOfRangeException", "OverflowException",
                                            "DivideByZeroException", "ArrayTypeMismatchException"};
    const auto fault_if = [&](bool fails, Fault fault) { return throw_if(fails, kFaults[uint8_t(fault)]); };
    switch (inst.op) {
    case Op::CheckNull: return fault_if(a == 0, Fault::NullReference);
    case Op::CheckBounds: return fault_if(uint64_t(a) >= uint64_t(b), Fault::IndexOutOfRange);
    case Op::ThrowIf: return fault_if(a != 0, inst.fault());
    case Op::NewArray: return fault_if(a < 0 || a > INT32_MAX, Fault::Overflow);
    case Op::CheckCast: return throw_if(a != 0 && !is_instance(a, inst.type_desc()), "InvalidCastException");
    case Op::CheckArrayStore:
        return fault_if(b != 0 && !is_instance(b, heap_.object_at(a).type->element()), Fault::ArrayTypeMismatch);
    case Op::Throw: return a != 0 ? a : fault_if(true, Fault::NullReference);
    case Op::Rethrow: return exceptions_[funclet(function_[inst.block].region)];
    default: return std::nullopt;
    }
}

std::optional<int64_t> Interpreter::access_memory(const Inst& inst, int64_t a, int64_t b, int64_t c) {
    const int64_t address = a + inst.number;
    const auto exchange = [&](auto new_value) {
        const int64_t old = heap_.load(address, inst.access());
        heap_.store(address, inst.access(), new_value(old));
        return old;
    };
    switch (inst.op) {
    case Op::Load:
        if (inst.place == Place::Immutable && inst.number == layout::kMethodTable && inst.type == Type::I64)
            return address_of(SymbolKind::MethodTable, heap_.object_at(a).type);
        return heap_.load(address, inst.access());
    case Op::Store: heap_.store(address, inst.access(), b); break;
    case Op::Copy: {
        const size_t size = inst.type_desc()->size();
        std::memmove(heap_.bytes_at(a, size), heap_.bytes_at(b, size), size);
        break;
    }
    case Op::Zero: std::memset(heap_.bytes_at(a, inst.type_desc()->size()), 0, inst.type_desc()->size()); break;
    case Op::Exchange: return exchange([&](int64_t) { return b; });
    case Op::ExchangeAdd: return exchange([&](int64_t old) { return int64_t(uint64_t(old) + b); });
    case Op::CompareExchange: return exchange([&](int64_t old) { return old == c ? b : old; });
    case Op::StackAlloc: return heap_.allocate(nullptr, a);
    case Op::New: return heap_.allocate(inst.type_desc(), inst.type_desc()->instance_size());
    case Op::NewArray: return heap_.allocate_array(inst.type_desc(), a);
    default: break;
    }
    return std::nullopt;
}

// Addresses are left out of the log, since they change when an allocation is removed.
int64_t Interpreter::call(Value value) {
    for (const Value argument : function_.operands(value)) {
        const Inst& inst = function_[argument];
        if (!is_gc(inst.type) && inst.op != Op::SlotAddress && inst.op != Op::Address &&
            function_[value].effects() != 0)
            execution_.calls.push_back(observable(get(argument), inst.type));
    }
    return operand(value, 0);
}

} // namespace

Execution interpret(const Function& function, llvm::ArrayRef<int64_t> arguments, Heap heap) {
    return Interpreter(function, arguments, std::move(heap)).run();
}

} // namespace aotc::testing
