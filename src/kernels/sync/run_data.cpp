#include "kernels/sync/arithmetic.h"
#include "kernels/sync/block_run.h"

namespace cuda_doctor::lockstep {
namespace {

constexpr Doubt kAnything{Spread::thread, kData};

std::uint64_t along(const ptx::Dim3& size, int axis) {
  return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

std::uint32_t lane_register(Input::Kind kind, int lane) {
  const std::uint32_t own = 1U << lane;
  switch (kind) {
    case Input::Kind::lanes_below:
      return own - 1;
    case Input::Kind::lanes_up_to:
      return own | (own - 1);
    case Input::Kind::lanes_above:
      return ~(own | (own - 1));
    case Input::Kind::lanes_from:
      return ~(own - 1);
    case Input::Kind::own_lane:
      return own;
    default:
      return lane;
  }
}

// What local memory holds where nothing is known of it.
Value unknown_content(int size) {
  Value value = Value::unknown(kAnything);
  if (size == 8) value.bits = kAnyLocal;
  return value;
}

Value selected(Value a, const Value& b, const Value& condition, const ThreadSet& threads,
               int thread_count) {
  if (!condition.is_known()) {
    Confluence{threads, threads, thread_count, condition.doubt, condition.bad_reads}.merge(a, b);
    return a;
  }
  const ThreadSet first = condition.where_set(threads);
  const ThreadSet second = threads - first;
  if (!first.any()) return b;
  if (second.any())
    Confluence{first, second, thread_count, {spread_of_part(first, threads)}}.merge(a, b);
  return a;
}

}  // namespace

std::uint64_t BlockRun::address_of(const Input& variable) {
  const Frame& current = frame();
  if (variable.index < std::ssize(current.arguments)) return current.arguments[variable.index];
  return local_address(frames_.size(), current.routine.variable_slots[variable.index]);
}

Value BlockRun::special(const Input& input) const {
  const SyncLaunch& launch = trial_.launch;
  const auto part_of = [&](const std::optional<ptx::Dim3>& size, Inputs inputs) {
    return size ? Value::of(along(*size, input.index)) : Value::unknown({.inputs = inputs});
  };
  switch (input.kind) {
    case Input::Kind::thread_index:
      return thread_index_[input.index];
    case Input::Kind::block_size:
      return part_of(launch.block, kBlockSize);
    case Input::Kind::grid_size:
      return part_of(launch.grid, kGridSize);
    case Input::Kind::block_index:
      if (launch.grid && along(*launch.grid, input.index) == 1) return Value::of(0);
      return part_of(trial_.block_index, kBlockIndex);
    case Input::Kind::varying:
      return Value::unknown(kAnything);
    case Input::Kind::uniform:
    case Input::Kind::shared_address: {
      Value value = Value::unknown({.inputs = kData});
      value.points_to_shared = input.kind == Input::Kind::shared_address;
      return value;
    }
    default:
      break;
  }
  if (!launch.block) return thread_index_[0];
  std::vector<std::uint64_t> each(thread_count_);
  for (int thread = 0; thread < thread_count_; ++thread) {
    each[thread] = lane_register(input.kind, thread % kLanes);
  }
  return Value::of(std::move(each));
}

Value BlockRun::read(const Input& input, const State& state) {
  if (input.kind == Input::Kind::frame) return Value::of(address_of(input) + input.value);
  if (input.kind == Input::Kind::number) {
    return Value::of(input.is_negated ? static_cast<std::int64_t>(input.value == 0) : input.value);
  }
  if (input.kind != Input::Kind::reg) return special(input);
  const Slice& slice = frame().slice;
  const int slot = slice.slots[input.index];
  if (slot == kNone) return Value::unknown(kAnything);
  const Value& value = slot < slice.lasting_slots ? state.registers[slot]
                                                  : frame().temporaries[slot - slice.lasting_slots];
  if (value.is == Value::Is::unset) return Value::unknown(kAnything);
  if (!input.is_negated) return value;
  const Operation negation{.code = Code::bit_not, .bits = 1, .result_bits = 1};
  return calculate(negation, std::array{&value}, state.threads, thread_count_);
}

void BlockRun::write(int output, Value value, State& state) {
  const Slice& slice = frame().slice;
  const int slot = output == kNone ? kNone : slice.slots[output];
  if (slot == kNone) return;
  (slot < slice.lasting_slots ? state.registers[slot]
                              : frame().temporaries[slot - slice.lasting_slots]) = std::move(value);
}

void BlockRun::write_all(const Operation& operation, const Value& value, State& state) {
  for (const int output : operation.outputs) write(output, value, state);
}

void BlockRun::compute(const Operation& operation, State& state) {
  std::array<Value, 4> values;
  std::array<const Value*, 4> inputs{};
  const std::size_t count = operation.inputs.size();
  for (std::size_t at = 0; at < count; ++at) {
    values[at] = read(operation.inputs[at], state);
    inputs[at] = &values[at];
    if (values[at].each) spend(thread_count_ / 32);
  }
  if (operation.code == Code::unpack) {
    for (int at = 0; at < std::ssize(operation.outputs); ++at) {
      write(operation.outputs[at], field_of(values[0], at * operation.bits, operation.bits, false),
            state);
    }
    return;
  }
  write(operation.outputs[0],
        operation.code == Code::select
            ? selected(values[0], values[1], values[2], state.threads, thread_count_)
            : calculate(operation, std::span(inputs).first(count), state.threads, thread_count_),
        state);
}

Value BlockRun::address_in(const Operation& operation, const State& state) {
  const Input& input = operation.inputs[0];
  Value address = read(input, state);
  if (address.is_known() && address.each &&
      address.doubt_among(state.threads).spread == Spread::block) {
    address = Value::of(address.at(state.threads.lowest()));
  }
  if (address.is_constant() && input.kind == Input::Kind::reg) address.bits += input.value;
  return address;
}

Value BlockRun::argument(std::uint64_t address, int size) {
  const ArgumentValue part{slot_of_address(address), offset_of_address(address), size};
  for (const ArgumentValue& given : trial_.launch.arguments) {
    const int skipped = part.offset - given.offset;
    if (given.parameter == part.parameter && skipped >= 0 &&
        skipped + size <= std::min(given.size, 8)) {
      return Value::of(static_cast<std::uint64_t>(given.value) >> 8 * skipped);
    }
  }
  return Value::unknown({.inputs = notebook_.input_for(part)});
}

void BlockRun::load(const Operation& operation, State& state) {
  const Value address = address_in(operation, state);
  const std::uint64_t base = address.local_base(state.threads);
  const int size = operation.bits / 8;
  if (base == 0 || !address.is_constant() || size > 8) {
    Value value = base == 0
                      ? Value::unknown(operation.is_volatile ? kAnything : Doubt{.inputs = kData})
                      : unknown_content(size);
    value.doubt = value.doubt | address.doubt_among(state.threads);
    value.bad_reads = address.bad_reads;
    for (const int output : operation.outputs) {
      value.identity = Value::unknown({}).identity;
      write(output, value, state);
    }
    return;
  }
  const bool is_of_kernel =
      depth_of_address(base) == kKernelDepth &&
      slot_of_address(base) < std::ssize(notebook_.kernel().function->parameters);
  std::uint64_t at = base;
  for (const int output : operation.outputs) {
    std::optional<Value> value = is_of_kernel
                                     ? argument(at, size)
                                     : state.memory.load(at, size, state.threads, thread_count_);
    if (value && value->is_known()) {
      if (value->each) spend(thread_count_ / 32);
      value = field_of(*value, 0, operation.bits, operation.is_signed);
    }
    write(output, value ? std::move(*value) : unknown_content(size), state);
    at += size;
  }
}

void BlockRun::forget_object(std::uint64_t address, State& state) const {
  const int depth = depth_of_address(address) - kKernelDepth;
  if (depth < 0 || depth >= std::ssize(frames_)) return state.memory.forget(0, ~0ULL);
  const Routine& routine = frames_[depth].routine;
  const int slot = slot_of_address(address);
  const int object = routine.object_at(slot, offset_of_address(address));
  if (object < 0) return state.memory.forget(0, ~0ULL);
  const auto start_of = [&](std::size_t index) {
    if (index == routine.objects.size()) return local_address(depth + kKernelDepth + 1, 0);
    return local_address(depth + kKernelDepth, routine.objects[index].first) +
           routine.objects[index].second;
  };
  state.memory.forget(start_of(object), start_of(object + 1));
}

void BlockRun::store(const Operation& operation, State& state) {
  const Value address = address_in(operation, state);
  const std::uint64_t base = address.local_base(state.threads);
  const std::span<const Input> data = std::span(operation.inputs).subspan(1);
  const int size = operation.bits / 8;
  if (base == 0) {
    meetings_.work(state.ledger, state.threads, operation.space != ptx::Space::local);
    const bool is_shared = address.points_to_shared || operation.space == ptx::Space::shared;
    publish(operation, address, is_shared, state);
    for (const Input& input : data) publish(operation, read(input, state), is_shared, state);
  } else if (!address.is_constant() || size > 8) {
    if (base == kAnyLocal) meetings_.work(state.ledger, state.threads, false);
    forget_object(base, state);
  } else {
    spend(state.memory.size() / 32);
    for (std::size_t at = 0; at < data.size(); ++at) {
      state.memory.store(base + at * size, size, read(data[at], state));
    }
  }
}

void BlockRun::execute(const Slice::Step& step, State& state) {
  const Operation& operation = *step.operation;
  switch (operation.code) {
    case Code::copy: {
      Value value = read(operation.inputs[0], state);
      if (value.is_constant() && operation.bits > 0)
        value = field_of(value, 0, operation.bits, false);
      return write(operation.outputs[0], std::move(value), state);
    }
    case Code::pure: {
      Value value = Value::unknown({.inputs = kData});
      for (const Input& input : operation.inputs)
        value.depend_on(read(input, state), state.threads);
      if (operation.bits != 64) value.bits = 0;
      return write_all(operation, value, state);
    }
    case Code::write:
      if (trial_.runs_everything) {
        const bool is_shared =
            !operation.inputs.empty() && read(operation.inputs[0], state).points_to_shared;
        for (const Input& input : operation.inputs)
          publish(operation, read(input, state), is_shared, state);
      }
      meetings_.work(state.ledger, state.threads, true);
      [[fallthrough]];
    case Code::foreign:
      return write_all(operation, Value::unknown(kAnything), state);
    case Code::load:
      return load(operation, state);
    case Code::store:
      return store(operation, state);
    case Code::active_mask:
      return write_all(operation, active_mask(state), state);
    case Code::call:
      return call(step, state);
    case Code::exit:
      return exit(state);
    case Code::trap:
      state.is_void = true;
      return;
    case Code::branch:
      return;
    default:
      if (is_barrier(operation.code)) return barrier(operation, state);
      if (is_warp_operation(operation.code)) return warp_operation(operation, state);
      return compute(operation, state);
  }
}

}  // namespace cuda_doctor::lockstep
