#include <algorithm>
#include <span>

#include "kernels/sync/aliases.h"
#include "kernels/sync/routine.h"

namespace cuda_doctor::lockstep {
namespace {

constexpr int kDeepestSlicing = 100;

const Slice& cached_slice(Routine& routine, Wants wants, int depth);

// Lists of numbers by key, in two arrays.
class Lists {
 public:
  explicit Lists(std::size_t keys) : heads_(keys, kNone) {}

  void add(int key, int number) {
    if (key == kNone) return;
    links_.emplace_back(number, heads_[key]);
    heads_[key] = static_cast<int>(links_.size()) - 1;
  }

  // Gives each list once only.
  template <class Visit>
  void drain(int key, const Visit& visit) {
    for (int link = std::exchange(heads_[key], kNone); link != kNone; link = links_[link].second) {
      visit(links_[link].first);
    }
  }

 private:
  std::vector<int> heads_;
  std::vector<std::pair<int, int>> links_;
};

// Works backwards from the operations that must be kept to all that they depend on.
class Slicer {
 public:
  Slicer(Routine& routine, int depth)
      : routine_(routine),
        depth_(depth),
        aliases_(routine),
        register_writers_(routine.register_count),
        variable_writers_(routine.variables.size()),
        memory_writers_(aliases_.group_count()),
        block_of_(routine.operations.size(), kNone),
        is_kept_(routine.operations.size()),
        wants_(routine.operations.size()),
        is_block_needed_(routine.blocks.size()) {
    slice_.needs_parameter.resize(routine.function->parameters.size());
    for (int block = 0; block < std::ssize(routine.blocks); ++block) {
      for (int at = routine.blocks[block].begin; at < routine.blocks[block].end; ++at) {
        block_of_[at] = block;
        note_writes(at);
      }
    }
  }

  Slice cut(Wants wants) && {
    for (int at = 0; at < std::ssize(block_of_); ++at) {
      const bool is_seed = (routine_.effects_of(routine_.operations[at]) & (kMeets | kStops)) != 0;
      if (block_of_[at] != kNone && (is_seed || wants.everything)) {
        keep(at, wants.everything ? wants : Wants());
      }
    }
    for (const Block& block : routine_.blocks) {
      if (block.leaving != kNone) keep(block.end - 1, {});
    }
    if (wants.result && !routine_.function->results.empty()) {
      need_variable(static_cast<int>(slice_.needs_parameter.size()));
    }
    if (wants.memory) need_memory(aliases_.callers_group());
    while (!pending_.empty()) {
      const int at = pending_.back();
      pending_.pop_back();
      if (!wants.everything) follow(at);
    }
    list_steps();
    assign_slots();
    return std::move(slice_);
  }

 private:
  bool is_parameter(const Input& input) const {
    return input.kind == Input::Kind::frame &&
           routine_.variables[input.index].space == ptx::Space::param;
  }

  void note_writes(int at) {
    const Operation& operation = routine_.operations[at];
    for (const int output : operation.outputs) register_writers_.add(output, at);
    if (operation.code == Code::store) {
      const Input& address = operation.inputs[0];
      if (is_parameter(address)) variable_writers_.add(address.index, at);
      if (!is_parameter(address)) memory_writers_.add(aliases_.group_of(address), at);
    } else if (operation.code == Code::call && !operation.inputs.empty()) {
      if (operation.has_result) variable_writers_.add(operation.inputs.back().index, at);
      if ((routine_.effects_of(operation) & kWrites) != 0) {
        memory_writers_.add(aliases_.group_of(operation.inputs[0]), at);
      }
    } else if (operation.code == Code::copy && is_parameter(operation.inputs[0])) {
      addressed_.push_back(operation.inputs[0].index);
    }
  }

  void keep(int at, Wants more) {
    const Wants all{wants_[at].result || more.result, wants_[at].memory || more.memory,
                    more.everything};
    if (is_kept_[at] && all == wants_[at]) return;
    is_kept_[at] = true;
    wants_[at] = all;
    pending_.push_back(at);
  }

  void need_variable(int index) {
    if (index < std::ssize(slice_.needs_parameter)) slice_.needs_parameter[index] = true;
    variable_writers_.drain(index, [&](int at) { keep(at, {.result = true}); });
    if (std::ranges::find(addressed_, index) != addressed_.end()) {
      need_memory(aliases_.group_of({.kind = Input::Kind::frame, .index = index}));
    }
  }

  void need_memory(int group) {
    if (group == kNone || !aliases_.may_be_local(group)) return;
    if (group == aliases_.callers_group()) slice_.reads_memory = true;
    memory_writers_.drain(group, [&](int at) { keep(at, {.memory = true}); });
  }

  void need(const Input& input) {
    if (is_parameter(input)) need_variable(input.index);
    if (input.kind != Input::Kind::reg) return;
    register_writers_.drain(input.index, [&](int at) { keep(at, {.result = true}); });
  }

  void need_block(int start) {
    for (std::vector<int> blocks{start}; !blocks.empty();) {
      const int block = blocks.back();
      blocks.pop_back();
      if (is_block_needed_[block]) continue;
      is_block_needed_[block] = true;
      for (const int controller : routine_.controllers[block]) {
        blocks.push_back(controller);
        if (routine_.blocks[controller].taken != kNone)
          keep(routine_.blocks[controller].end - 1, {});
      }
    }
  }

  void follow_call(const Operation& call, Wants wants) {
    const bool is_readable = call.callee != nullptr && call.callee->is_understood;
    const Slice* const slice = is_readable && depth_ < kDeepestSlicing
                                   ? &cached_slice(*call.callee, wants, depth_ + 1)
                                   : nullptr;
    const std::size_t count = call.inputs.size() - (call.has_result ? 1 : 0);
    for (std::size_t index = 0; index < count; ++index) {
      if (slice != nullptr ? slice->needs_parameter[index] : is_readable || wants.memory) {
        need(call.inputs[index]);
      }
    }
    if (count > 0 && is_readable && (slice == nullptr || slice->reads_memory)) {
      need_memory(aliases_.group_of(call.inputs[0]));
    }
  }

  void follow(int at) {
    const Operation& operation = routine_.operations[at];
    if (!is_block_needed_[block_of_[at]]) need_block(block_of_[at]);
    if (operation.code == Code::call) return follow_call(operation, wants_[at]);
    if (operation.code == Code::foreign || operation.code == Code::write) return;
    std::span<const Input> inputs = operation.inputs;
    if (operation.has_data && !wants_[at].result) inputs = inputs.first(inputs.size() - 1);
    if (operation.code == Code::store && is_parameter(inputs[0])) inputs = inputs.subspan(1);
    for (const Input& input : inputs) need(input);
    if (operation.code == Code::load && !is_parameter(inputs[0])) {
      need_memory(aliases_.group_of(inputs[0]));
    }
  }

  void list_steps() {
    for (const Block& block : routine_.blocks) {
      slice_.first_step.push_back(static_cast<int>(slice_.steps.size()));
      slice_.keeps_branch.push_back(block.taken != kNone && is_kept_[block.end - 1]);
      for (int at = block.begin; at < block.end; ++at) {
        const Operation& operation = routine_.operations[at];
        if (is_kept_[at] && operation.code != Code::jump && operation.code != Code::nothing) {
          slice_.steps.push_back({&operation, wants_[at]});
        }
      }
    }
    slice_.first_step.push_back(static_cast<int>(slice_.steps.size()));
  }

  void assign_slots() {
    enum class Use : std::uint8_t { none, in_block, lasting };
    std::vector<Use> uses(routine_.register_count);
    std::vector<int> written_in(routine_.register_count, kNone);
    for (const Slice::Step& step : slice_.steps) {
      const int block = block_of_[step.operation - routine_.operations.data()];
      for (const Input& input : step.operation->inputs) {
        if (input.kind != Input::Kind::reg) continue;
        const Use use = written_in[input.index] == block ? Use::in_block : Use::lasting;
        uses[input.index] = std::max(uses[input.index], use);
      }
      for (const int output : step.operation->outputs) {
        if (output != kNone) written_in[output] = block;
      }
    }
    slice_.slots.assign(uses.size(), kNone);
    for (const Use use : {Use::lasting, Use::in_block}) {
      slice_.lasting_slots = slice_.slot_count;
      for (std::size_t index = 0; index < uses.size(); ++index) {
        if (uses[index] == use && written_in[index] != kNone)
          slice_.slots[index] = slice_.slot_count++;
      }
    }
  }

  Routine& routine_;
  int depth_;
  Aliases aliases_;
  Lists register_writers_;
  Lists variable_writers_;
  Lists memory_writers_;
  std::vector<int> addressed_;  // parameters whose address is taken
  std::vector<int> block_of_;
  std::vector<bool> is_kept_;
  std::vector<Wants> wants_;
  std::vector<bool> is_block_needed_;
  std::vector<int> pending_;
  Slice slice_;
};

const Slice& cached_slice(Routine& routine, Wants wants, int depth) {
  const auto [entry, is_new] = routine.slices.try_emplace(wants);
  if (!is_new) return entry->second;
  if (routine.controllers.empty()) find_joins(routine);
  // What a recursive call is told in the meantime.
  entry->second.needs_parameter.assign(routine.function->parameters.size(), true);
  entry->second.reads_memory = true;
  return entry->second = Slicer(routine, depth).cut(wants);
}

}  // namespace

const Slice& slice_of(Routine& routine, Wants wants) {
  return cached_slice(routine, wants, 0);
}

}  // namespace cuda_doctor::lockstep
