#include "kernels/launch/dump_reader.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "kernels/launch/guards.h"
#include "util/text.h"

namespace cuda_doctor {
namespace gimple {
namespace {

constexpr std::int64_t kMaxDynamicSharedAttribute = 8;

bool is_marker(const Statement& statement, std::string_view text, std::size_t least_inputs = 0) {
  return statement.kind == Statement::Kind::assembly && statement.text.starts_with(text) &&
         statement.operands.size() >= least_inputs;
}

// It has `main`, and of C++ functions it lacks only the standard library's and nvcc's.
bool stands_alone(const Symbols& symbols) {
  static const RE2 kProvided(R"(^([^_]|_[^Z]|_Z(N?K?S[a-z]|[nd][wal]|T|.*__(nv|gnu|cxx))))",
                             RE2::Latin1);
  return symbols.contains("main") && std::ranges::all_of(symbols, [](const auto& entry) {
           const auto& [name, symbol] = entry;
           return symbol.is_defined || RE2::PartialMatch({name.data(), name.size()}, kProvided);
         });
}

struct ReadFunction {
  ReadFunction(Function function, const Symbols& symbols, const std::set<std::string_view>& queries)
      : code(std::move(function)),
        flow(code, symbols),
        guards(guards_of_blocks(code, flow, queries)) {}

  std::optional<std::int64_t> number(std::string_view operand) const {
    return number_of(flow.original_of(operand));
  }

  Function code;
  DataFlow flow;
  std::vector<LaunchGuards> guards;
};

class DumpReader {
 public:
  DumpReader(const Symbols& symbols, const BodyReader& read_body)
      : symbols_(symbols), read_body_(read_body), queries_(device_queries(symbols)) {
    for (const auto& [name, symbol] : symbols) {
      for (const std::string_view callee : symbol.callees) callers_[callee].insert(name);
      if (contains(symbol.body, "\"@variable")) note_device_variables(name);
    }
  }

  HostLaunches read() {
    HostLaunches found{.is_read = true, .stands_alone = stands_alone(symbols_)};
    for (const auto& [name, symbol] : symbols_) {
      if (contains(symbol.body, "\"@launch") ||
          std::ranges::count(symbol.callees, "cudaFuncSetAttribute") > 0) {
        read_launches(name, found);
      }
      if (!symbol.is_address_taken) continue;
      if (const std::string kernel = kernel_named(name); !kernel.empty() && symbol.is_defined) {
        found.addressed.insert(kernel);
      }
    }
    return found;
  }

 private:
  const ReadFunction& function_named(std::string_view name) {
    if (!functions_.contains(name))
      functions_.try_emplace(name, read_body_(symbols_.at(name).body), symbols_, queries_);
    return functions_.at(name);
  }

  void note_device_variables(std::string_view function) {
    for (const std::vector<Statement>& block : function_named(function).code.blocks) {
      for (const Statement& marker : block) {
        if (!is_marker(marker, "@variable", 1) || !marker.operands[0].starts_with('&')) continue;
        device_variables_.insert(base_of(marker.operands[0].substr(1)).name);
      }
    }
  }

  // Of the host's function for a kernel. One that another file defines has the same symbol there.
  std::string kernel_named(std::string_view name) const {
    if (name.starts_with('&')) name.remove_prefix(1);
    const auto symbol = symbols_.find(name);
    if (symbol == symbols_.end() || !symbol->second.is_function) return "";
    // That call is all there is of an instance which only the host's pass makes.
    if (name.starts_with("cudaLaunchKernel")) return "";
    return std::string(symbol->second.is_defined ? kernel_marked_in(symbol->second.body) : name);
  }

  // What any of the calls that lead to a function is guarded by.
  const LaunchGuards& guards_of_calls_to(std::string_view name) {
    const auto [known, is_new] = call_guards_.try_emplace(name);
    if (!is_new) return known->second;
    for (const std::string_view caller : callers_[name]) {
      const ReadFunction& function = function_named(caller);
      for (std::size_t index = 0; index < function.guards.size(); ++index) {
        if (std::ranges::count(function.code.blocks[index], name, &Statement::text) != 0) {
          known->second.add(function.guards[index]);
        }
      }
      if (caller != name) known->second.add(guards_of_calls_to(caller));
    }
    return known->second;
  }

  void add_pointer(const ReadFunction& function, int parameter, int offset,
                   std::string_view operand, HostLaunch& launch) const {
    std::optional<HostPointer> pointer = function.flow.host_pointer(operand);
    if (!pointer) return;
    pointer->parameter = parameter;
    pointer->offset = offset;
    if (pointer->memory == HostMemory::global && device_variables_.contains(pointer->name)) {
      pointer->memory = HostMemory::device_variable;
    }
    if (pointer->memory != HostMemory::stack) pointer->name = demangle(pointer->name);
    launch.pointers.push_back(*std::move(pointer));
  }

  void add_scalar(const ReadFunction& function, int parameter, std::string_view operand,
                  HostLaunch& launch) const {
    if (const auto value = function.number(operand)) {
      launch.arguments.push_back({parameter, 0, 0, *value});
    }
    add_pointer(function, parameter, 0, operand, launch);
  }

  void add_bytes(const ReadFunction& function, const Names& inputs, HostLaunch& launch) const {
    const auto parameter = static_cast<int>(function.number(inputs[0]).value_or(-1));
    const auto start = static_cast<int>(function.number(inputs[1]).value_or(0) & 0xffff);
    add_pointer(function, parameter, start, inputs[2], launch);
    ArgumentValue* run = nullptr;
    for (int index = 0; index < 8 && index + 3 < std::ssize(inputs); ++index) {
      const std::optional<std::int64_t> byte = function.number(inputs[index + 3]);
      if (!byte) {
        run = nullptr;
        continue;
      }
      if (run == nullptr)
        run = &launch.arguments.emplace_back(ArgumentValue{parameter, start + index, 0});
      run->value |=
          static_cast<std::int64_t>(static_cast<std::uint64_t>(*byte & 0xff) << 8 * run->size++);
    }
  }

  // Returns whether the launch is complete.
  bool add_statement(const ReadFunction& function, const Statement& statement,
                     HostLaunch& launch) const {
    const Names& inputs = statement.operands;
    if (is_marker(statement, "@scalar", 2)) {
      add_scalar(function, static_cast<int>(function.number(inputs[0]).value_or(-1)), inputs[1],
                 launch);
    } else if (is_marker(statement, "@bytes", 3)) {
      add_bytes(function, inputs, launch);
    } else if (is_marker(statement, kKernelMarker)) {
      launch.kernel = statement.text.substr(kKernelMarker.size());
      return true;
    } else if (is_marker(statement, "@target", 1)) {
      launch.kernel = kernel_named(function.flow.original_of(inputs[0]));
      return true;
    }
    return false;
  }

  // A kernel that was not inlined is the last call before the launch's end.
  void add_call(const ReadFunction& function, const Statement& call, HostLaunch& launch) const {
    launch.kernel = kernel_named(function.flow.original_of(call.text));
    launch.passes_bytes = false;
    for (int index = 0; index < std::ssize(call.operands); ++index) {
      add_scalar(function, index, call.operands[index], launch);
    }
  }

  // Arguments may branch, so this takes the shortest way to the marker that ends the launch.
  void follow(const ReadFunction& function, int first_block, std::size_t first_statement,
              HostLaunch& launch) const {
    struct Way {
      int block;
      std::size_t start;
      const Statement* last_call;
    };
    std::set<int> seen;
    for (std::deque<Way> ways{{first_block, first_statement, nullptr}}; !ways.empty();
         ways.pop_front()) {
      Way way = ways.front();
      const std::vector<Statement>& block = function.code.blocks[way.block];
      for (; way.start < block.size() && !is_marker(block[way.start], "@launch"); ++way.start) {
        const Statement& statement = block[way.start];
        if (add_statement(function, statement, launch)) return;
        if (statement.kind == Statement::Kind::call) way.last_call = &statement;
        if (!is_marker(statement, "@end")) continue;
        if (way.last_call != nullptr) add_call(function, *way.last_call, launch);
        return;
      }
      if (way.start < block.size()) continue;
      for (const int next : function.code.successors[way.block]) {
        if (seen.insert(next).second) ways.push_back({next, 0, way.last_call});
      }
    }
  }

  void note_opt_in(const ReadFunction& function, const Names& inputs, HostLaunches& found) const {
    if (function.number(inputs[1]).value_or(kMaxDynamicSharedAttribute) !=
        kMaxDynamicSharedAttribute) {
      return;
    }
    found.opt_ins.push_back(
        {kernel_named(function.flow.original_of(inputs[0])), function.number(inputs[2])});
  }

  void read_launches(std::string_view name, HostLaunches& found) {
    const std::size_t earlier = found.launches.size();
    const ReadFunction& function = function_named(name);
    for (int block = 0; block < std::ssize(function.code.blocks); ++block) {
      for (std::size_t index = 0; index < function.code.blocks[block].size(); ++index) {
        const Statement& statement = function.code.blocks[block][index];
        const Names& inputs = statement.operands;
        if (statement.text == "cudaFuncSetAttribute" && inputs.size() == 3) {
          note_opt_in(function, inputs, found);
        }
        if (!is_marker(statement, "@launch", 8)) continue;
        const auto input = [&](std::size_t at) { return function.number(inputs[at]); };
        HostLaunch launch{.site = static_cast<int>(input(0).value_or(-1)),
                          .function = std::string(name),
                          .grid = {input(1), input(2), input(3)},
                          .block = {input(4), input(5), input(6)},
                          .shared_bytes = input(7),
                          .guards = function.guards[block]};
        follow(function, block, index + 1, launch);
        found.launches.push_back(std::move(launch));
      }
    }
    const std::span own = std::span(found.launches).subspan(earlier);
    drop_idle_guards(own);
    for (HostLaunch& launch : own) launch.guards.add(guards_of_calls_to(name));
  }

  const Symbols& symbols_;
  const BodyReader& read_body_;
  std::set<std::string_view> queries_;
  std::map<std::string_view, std::set<std::string_view>> callers_;
  std::map<std::string_view, ReadFunction> functions_;
  std::map<std::string_view, LaunchGuards> call_guards_;
  std::set<std::string_view> device_variables_;
};

}  // namespace

HostLaunches find_launches(const Symbols& symbols, const BodyReader& read_body) {
  return DumpReader(symbols, read_body).read();
}

}  // namespace gimple

HostLaunches read_launch_dump(std::string_view dump) {
  const std::optional<gimple::Symbols> symbols = gimple::read_symbols(dump);
  return symbols ? gimple::find_launches(*symbols, gimple::read_function) : HostLaunches{};
}

}  // namespace cuda_doctor
