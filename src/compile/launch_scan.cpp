#include "compile/launch_scan.h"

#include <algorithm>

#include "binary/symbol_names.h"
#include "compile/barrier_scan.h"
#include "compile/source_texts.h"
#include "cuda/launch_limits.h"
#include "kernels/launch/launch_faults.h"
#include "kernels/launch/pointer_use.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using Resources = std::map<std::string, KernelResources>;

// Library code launches through pointers, so what has its address taken may be launched too.
Words launched_kernels(const HostLaunches& host) {
  std::set<std::string> kernels;
  for (const HostLaunch& launch : host.launches) kernels.insert(launch.kernel);
  if (kernels.erase("") != 0) kernels.insert(host.addressed.begin(), host.addressed.end());
  return {kernels.begin(), kernels.end()};
}

// The launches of the kernels that faults of the device's code name, and the lines of those faults.
void add_code_quotes(const std::vector<HostLaunch>& launches, const std::vector<LaunchSite>& sites,
                     CodeFacts& code) {
  const auto add = [&](const std::string& kernel, const Location& place, FaultLines& lines) {
    const auto launch = std::ranges::find(launches, kernel, &HostLaunch::kernel);
    if (launch != launches.end()) lines.launch.place = sites[launch->site].place;
    lines.in_kernel.place = place;
  };
  for (DeviceNeed& need : code.needs) {
    if (need.from_kernel) add(need.root, need.use, need.lines);
  }
  for (HollowKernel& kernel : code.hollow_kernels)
    add(kernel.symbol, kernel.guard.file.empty() ? kernel.location : kernel.guard, kernel.lines);
  for (HostCall& call : code.host_calls) add(call.kernel, call.call, call.lines);
  for (MissingFeature& missing : code.missing_features)
    add(missing.kernel, missing.location, missing.lines);
}

void quote_lines(KernelFacts& facts) {
  LineQuoter quoter;
  const auto quote_all = [&](auto& faults) {
    for (auto& fault : faults) {
      quoter.quote(fault.lines.launch);
      quoter.quote(fault.lines.in_kernel);
    }
  };
  quote_all(facts.code.needs);
  quote_all(facts.code.hollow_kernels);
  quote_all(facts.code.host_calls);
  quote_all(facts.code.missing_features);
  for (LaunchFault& fault : facts.launches.faults) {
    quoter.quote(fault.launch);
    quoter.quote(fault.in_kernel);
  }
  for (BarrierFault& fault : facts.launches.barrier_faults) quoter.quote(fault.launch);
}

class LaunchScan {
 public:
  LaunchScan(CudaCompiler& compiler, SourcesRead& read, UnitScan& scan)
      : compiler_(compiler), read_(read), scan_(scan), facts_(scan.kernel_facts.launches) {}

  void run(const std::vector<ptx::Module>& modules) {
    const DeviceCode::OwnFile own_file = read_.paths.own_file_finder();
    read_host(std::ranges::any_of(modules, [&](const ptx::Module& module) {
      return !DeviceCode(module, own_file).own_kernels().empty();
    }));
    faults_.resize(launches_.size());
    for (std::size_t index = 0; index < launches_.size(); ++index) {
      add(index, size_fault(launches_[index]));
    }
    for (std::size_t arch = 0; arch < modules.size(); ++arch) {
      DeviceCode code(modules[arch], own_file);
      check_architecture(arch, code);
      scan_barriers(code, launches_, host_.sites, read_.paths, facts_);
    }
    for (std::size_t index = 0; index < launches_.size(); ++index) keep_faults(index);
    note_opt_ins(modules);
    count_launches();
    add_code_quotes(launches_, host_.sites, scan_.kernel_facts.code);
    quote_lines(scan_.kernel_facts);
  }

 private:
  void note_failure(const std::string& what, const Error& error) {
    scan_.gaps.push_back({what, error.what()});
    read_.inputs.repeatable = false;
  }

  void read_host(bool has_own_kernels) {
    try {
      host_ = compiler_.host_launches(has_own_kernels, facts_.habits);
    } catch (const Error& error) {
      note_failure("its launches", error);
      facts_.habits = {true, true, true, true};
    }
    facts_.stands_alone = host_.stands_alone;
    if (host_.is_read) scan_.kernel_facts.launched = launched_kernels(host_);
    for (const HostLaunch& launch : host_.launches) {
      if (launch.site >= 0 && launch.site < std::ssize(host_.sites) &&
          host_.sites[launch.site].is_own) {
        launches_.push_back(launch);
      }
    }
  }

  Resources assemble(std::size_t arch, const std::set<std::string>& kernels,
                     const Words& flags = {}) {
    if (kernels.empty()) return {};
    try {
      return read_kernel_resources(
          compiler_.assemble_with(flags, arch, {kernels.begin(), kernels.end()}));
    } catch (const Rejection& rejection) {
      return read_kernel_resources(rejection.output);
    } catch (const Error& error) {
      note_failure("the registers and shared memory of its kernels", error);
      return {};
    }
  }

  // The GPUs that get their code from a module.
  std::vector<Arch> targets_of(std::size_t arch) const {
    std::vector<Arch> targets;
    for (const std::string& image : scan_.archs.size() == 1 ? compiler_.images() : Words{}) {
      if (image.starts_with("sm_")) targets.push_back(arch_named(image));
    }
    return targets.empty() ? std::vector{arch_named(scan_.archs[arch])} : targets;
  }

  void add(std::size_t index, std::optional<LaunchFault> fault, const std::string& arch = "") {
    if (!fault) return;
    fault->arch = arch;
    faults_[index].push_back(*std::move(fault));
  }

  void check_architecture(std::size_t arch, DeviceCode& code) {
    std::set<std::string> doubtful;
    std::map<std::string, KernelExtent> extents;
    for (const ptx::Function& kernel : code.own_kernels()) {
      const KernelExtent extent = extents[std::string(kernel.name)] = code.extent_of(kernel);
      if (may_lack_shared_memory({}, extent)) doubtful.emplace(kernel.name);
    }
    for (const HostLaunch& launch : launches_) {
      if (!extents.contains(launch.kernel) || size_fault(launch)) continue;
      const KernelExtent& extent = extents[launch.kernel];
      if (may_lack_shared_memory(launch, extent) ||
          (compiler_.optimises_device_code() &&
           may_lack_registers(launch, *code.module().function_named(launch.kernel), extent))) {
        doubtful.insert(launch.kernel);
      }
    }
    Resources resources = assemble(arch, doubtful);
    for (const auto& [symbol, used] : resources) {
      const ptx::Function* kernel = code.module().function_named(symbol);
      if (!used.is_refused || kernel == nullptr) continue;
      facts_.faults.push_back({.kind = LaunchFault::Kind::static_shared,
                               .symbol = symbol,
                               .kernel = binaries::function_name(symbol),
                               .in_kernel = {code.place_of(*kernel).value_or(Location{})},
                               .arch = scan_.archs[arch],
                               .amount = used.shared_bytes,
                               .limit = kSharedBytesWithoutOptIn});
    }
    for (std::size_t index = 0; index < launches_.size(); ++index) {
      const ptx::Function* kernel = code.module().function_named(launches_[index].kernel);
      if (kernel == nullptr || !kernel->is_kernel) continue;
      const std::string& symbol = launches_[index].kernel;
      if (doubtful.contains(symbol) && !resources.contains(symbol)) unsure_.insert(index);
      const auto used = resources.find(symbol);
      check_launch(index, arch, *kernel,
                   used == resources.end() ? KernelResources{} : used->second);
      if (!launches_[index].pointers.empty()) check_pointers(index, code, *kernel);
      for (LaunchFault& fault : faults_[index]) {
        fault.is_public = kernel->linkage != ptx::Linkage::internal;
        if (fault.in_kernel.place.file.empty()) {
          fault.in_kernel.place = code.place_of(*kernel).value_or(Location{});
        }
      }
    }
  }

  void check_launch(std::size_t index, std::size_t arch, const ptx::Function& kernel,
                    const KernelResources& used) {
    const HostLaunch& launch = launches_[index];
    if (size_fault(launch) || used.is_refused) return;
    std::optional<LaunchFault> fault = launch_bounds_fault(launch, kernel);
    if (!fault && compiler_.optimises_device_code()) {
      fault = registers_fault(launch, used.registers, arch_named(scan_.archs[arch]).sm);
    }
    if (fault && fault->kind == LaunchFault::Kind::registers) {
      const Resources limited =
          assemble(arch, {launch.kernel}, {fmt::format("-maxrregcount={}", fault->limit)});
      fault->limit_was_tried =
          limited.contains(launch.kernel) && limited.at(launch.kernel).registers <= fault->limit;
    }
    if (!fault) fits_somewhere_.insert(index);
    add(index, std::move(fault), scan_.archs[arch]);
    for (const Arch& target : targets_of(arch)) {
      for (const LaunchFault& shared :
           shared_memory_faults(launch, used.shared_bytes, target.sm, host_.opt_ins)) {
        add(index, shared,
            shared.kind == LaunchFault::Kind::shared_over_gpu ? target.real_name() : "");
      }
    }
  }

  void check_pointers(std::size_t index, DeviceCode& code, const ptx::Function& kernel) {
    const HostLaunch launch = fitted_to(kernel, launches_[index]);
    if (launch.pointers.empty()) return;
    const PointerUses uses = find_pointer_uses(code, kernel, launch.pointers, launch.arguments);
    if (!uses.is_complete) unsure_.insert(index);
    for (const auto& [pointer, use] : uses.first) {
      add(index, LaunchFault{.kind = LaunchFault::Kind::host_pointer,
                             .in_kernel = {use.place.value_or(Location{})},
                             .pointer = launch.pointers[pointer],
                             .writes = use.writes});
    }
  }

  void keep_faults(std::size_t index) {
    const HostLaunch& launch = launches_[index];
    for (LaunchFault& fault : faults_[index]) {
      if (fault.kind == LaunchFault::Kind::launch_bounds ||
          fault.kind == LaunchFault::Kind::registers) {
        fault.fits_other_gpu = fits_somewhere_.contains(index);
      }
      if (is_guarded_against(launch, fault)) continue;
      fault.symbol = launch.kernel;
      fault.kernel = launch.kernel.empty()
                         ? "a kernel in " + binaries::function_name(launch.function)
                         : binaries::function_name(launch.kernel);
      fault.function = binaries::function_name(launch.function);
      fault.launch.place = host_.sites[launch.site].place;
      fault.is_addressed = host_.addressed.contains(launch.kernel);
      facts_.faults.push_back(std::move(fault));
    }
  }

  void note_opt_ins(const std::vector<ptx::Module>& modules) {
    for (const SharedOptIn& opt_in : host_.opt_ins) {
      const ptx::Function* kernel =
          modules.empty() ? nullptr : modules[0].function_named(opt_in.kernel);
      if (opt_in.kernel.empty()) {
        facts_.habits.opts_in = true;
      } else if (kernel == nullptr || kernel->linkage != ptx::Linkage::internal) {
        facts_.opt_ins.push_back(opt_in);
      }
    }
  }

  // Each kernel of a site counts once, and is decided if it is so wherever the site is inlined.
  void count_launches() {
    std::map<std::pair<int, std::string>, bool> decided;
    for (std::size_t index = 0; index < launches_.size(); ++index) {
      const HostLaunch& launch = launches_[index];
      bool& all = decided.try_emplace({launch.site, launch.kernel}, true).first->second;
      all = all && !launch.kernel.empty() && known_size(launch.block) && !unsure_.contains(index);
    }
    for (const auto& [launch, is_decided] : decided) {
      ++(is_decided ? facts_.launches.decided : facts_.launches.undecided);
    }
    if (host_.is_read) return;
    facts_.launches.undecided =
        static_cast<int>(std::ranges::count_if(host_.sites, &LaunchSite::is_own));
  }

  CudaCompiler& compiler_;
  SourcesRead& read_;
  UnitScan& scan_;
  LaunchFacts& facts_;
  HostLaunches host_;
  std::vector<HostLaunch> launches_;  // in the project's own code; the rest is by index in this
  std::vector<std::vector<LaunchFault>> faults_;
  std::set<std::size_t> fits_somewhere_;
  std::set<std::size_t> unsure_;
};

}  // namespace

void scan_launches(CudaCompiler& compiler, const std::vector<ptx::Module>& modules,
                   SourcesRead& read, UnitScan& scan) {
  LaunchScan(compiler, read, scan).run(modules);
}

}  // namespace cuda_doctor
