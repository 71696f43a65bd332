#include "watch/gather/recorder.h"

#include <algorithm>

#include "toolchain/build_rule.h"
#include "util/text.h"
#include "watch/gather/elf_traits.h"

namespace cuda_doctor::watch {
namespace {

bool is_compiling(Role role) {
  return role == Role::compiler || role == Role::launcher;
}

std::string command_in_brief(Words words) {
  words[0] = fs::path(words[0]).filename();
  return abbreviate(shell_join(words), 200);
}

bool compiles_file_ending(const Product& product, std::string_view ending) {
  return std::ranges::any_of(product.compiles, [&](const Compile& compile) {
    return compile.entry.command.file.ends_with(ending);
  });
}

}  // namespace

bool Recorder::started(pid_t id) {
  const std::optional<Process> process = read_process(id);
  if (!process) return true;
  Role role = role_of(process->arguments[0]);
  if (role == Role::none && !process->is_script) role = role_of(process->executable);
  // A script of such a name may do anything.
  if (process->is_script && (role == Role::tool || role == Role::debugger)) return true;
  if (role == Role::debugger || checks_for_leaks(fmt::format("/proc/{}/exe", id))) {
    running_.erase(id);
    return false;
  }
  try {
    if (role == Role::remote && may_compile(process->arguments)) {
      gaps_.push_back({command_in_brief(process->arguments),
                       "what it compiles in a container or on another machine cannot be watched; "
                       "run `cuda-doctor build` there"});
    } else if (role != Role::none && role != Role::remote) {
      follow(id, role, *process);
    }
  } catch (const std::runtime_error& error) {
    gaps_.push_back({command_in_brief(process->arguments), error.what()});
  }
  return true;
}

std::shared_ptr<Recorder::Running> Recorder::nearest_above(pid_t id) const {
  while (!running_.empty() && (id = parent_of(id)) > 1) {
    if (const auto found = running_.find(id); found != running_.end()) return found->second;
  }
  return nullptr;
}

// What nvcc, a compiler or a tool starts is a step of its own work.
bool Recorder::is_followed(Role role, const Process& process, const Running* above) {
  if (above == nullptr) return role != Role::front_end;
  if (above->is_nvcc) return role == Role::front_end || process.executable.filename() == "nvcc";
  if (above->role != Role::build_tool && !above->is_script)
    return is_compiling(above->role) && is_compiling(role);
  return role != Role::front_end && (role != Role::build_tool || above->build.empty());
}

void Recorder::follow(pid_t id, Role role, const Process& process) {
  std::shared_ptr<Running> above = nearest_above(id);
  if (!is_followed(role, process, above.get())) return;
  Running run{role, command_of(id, process)};
  if (is_configuration_test(run.command.directory)) return;
  if (role == Role::launcher) {
    const std::vector<RuleStep> steps = steps_of_arguments(run.command);
    if (steps.size() != 1 || !looks_like_compiler(steps[0].command.arguments[0])) return;
    run.command = steps[0].command;
  }
  if (above) run.build = above->build;
  if (role == Role::build_tool) {
    run.build = folder_of_build(run.command);
    if (run.build.empty()) return;
    build_folders_.insert(run.build);
  }
  run.above = std::move(above);
  run.is_script = process.is_script;
  run.is_nvcc = process.executable.filename() == "nvcc";
  run.is_elsewhere = !shares_our_files(id);
  if (const std::string archive = archive_of(run.command); !fs::exists(archive))
    run.new_archive = archive;
  running_[id] = std::make_shared<Running>(std::move(run));
}

void Recorder::keep_front_end(const Running& step) {
  const bool is_device = step.command.arguments[0].ends_with("cicc");
  try {
    std::shared_ptr<FrontEndOutput>& kept = step.above->front_ends;
    if (!kept) kept = std::make_shared<FrontEndOutput>();
    kept->keep({is_device ? NvccStep::Kind::device_front_end : NvccStep::Kind::host_front_end,
                step.command.arguments},
               step.command.directory);
  } catch (const std::runtime_error&) {
    // The check then runs the front ends itself.
  }
}

std::vector<Product> Recorder::products_of_run(const Running& run) {
  if (run.is_elsewhere) {
    if (run.role != Role::tool)
      gaps_.push_back({command_in_brief(run.command.arguments),
                       "it ran in a container, whose files are not seen from here; run "
                       "`cuda-doctor build` inside it"});
    return {};
  }
  std::vector<Product> products = products_of(run.command);
  const bool is_wrapped = run.above && is_compiling(run.above->role);
  std::erase_if(products, [&](const Product& product) {
    // ccache and distcc may hand on preprocessed text, and sccache's server runs nvcc's steps.
    const bool is_handed_on = compiles_file_ending(product, ".cudafe1.cpp") ||
                              (is_wrapped && (compiles_file_ending(product, ".ii") ||
                                              compiles_file_ending(product, ".i")));
    // gcc starts itself again for link-time optimisation.
    const bool is_step =
        is_wrapped && !run.above->is_script && product.compiles.empty() && !product.is_linked;
    return is_configuration_test(product.path) || is_handed_on || is_step;
  });
  for (Product& product : products) {
    product.build = run.build;
    std::erase(product.inputs, run.new_archive);
  }
  return products;
}

std::function<void()> Recorder::ending(pid_t id, const ProcessResult& result) {
  const auto node = running_.extract(id);
  if (node.empty()) return {};
  const Running& run = *node.mapped();
  if (run.role == Role::front_end && result.succeeded()) keep_front_end(run);
  const bool makes_files = is_compiling(run.role) || run.role == Role::tool;
  if (!makes_files || run.is_passed_on || result.end != ProcessResult::End::exited) return {};
  EndedCommand ended{.succeeded = result.succeeded(), .front_ends = run.front_ends};
  try {
    ended.products = products_of_run(run);
  } catch (const std::runtime_error& error) {
    if (result.succeeded())
      gaps_.push_back({command_in_brief(run.command.arguments), error.what()});
  }
  if (ended.products.empty()) return {};
  for (Running* outer = run.above.get(); outer != nullptr; outer = outer->above.get())
    outer->is_passed_on = true;
  return [this, ended = std::move(ended)]() mutable { handler_(std::move(ended)); };
}

std::vector<NotChecked> Recorder::gaps() const {
  std::vector<NotChecked> gaps = gaps_;
  for (const auto& [id, run] : running_) {
    if (run->role != Role::front_end)
      gaps.push_back({command_in_brief(run->command.arguments),
                      "it was still running when the command ended"});
  }
  return gaps;
}

}  // namespace cuda_doctor::watch
