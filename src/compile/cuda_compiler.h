#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/host_facts.h"
#include "compile/preprocessed.h"
#include "kernels/launch/launch_facts.h"
#include "layout/captures.h"
#include "layout/host_questions.h"

namespace cuda_doctor {

class FrontEndOutput;

struct DeviceLinkage {
  bool is_relocatable = false;
  bool hides_template_stubs = false;
  std::set<std::string> unbound_externs;  // variables that got a definition of this file's own
};

// The stages of compiling one CUDA file that a scan needs, in the order in which it asks for them.
// Each throws as Workspace::run does.
class CudaCompiler {
 public:
  virtual ~CudaCompiler() = default;

  // What a build embeds: "sm_80" is machine code, "compute_80" PTX.
  virtual Words images() const = 0;
  // Whether it runs the compiler as a build does, and not step by step.
  virtual bool makes_whole_calls() const = 0;

  // Returns a digest of all that the later stages depend on; empty if that is not known.
  virtual std::string preprocess_all(bool with_host) = 0;
  // Returns the architectures, such as "sm_80". Later stages take an index into them.
  virtual Words run_front_ends(bool with_host, bool with_ptx) = 0;

  // What the preprocessor made of the file for one architecture, or without one for the host.
  virtual std::string preprocessed_text(std::optional<std::size_t> arch) = 0;
  virtual DeviceSide device_side(std::size_t arch) = 0;
  virtual std::vector<LambdaSite> lambda_sites() = 0;
  // The host code, with `declarations` at its end.
  virtual HostObject compile_host(const std::string& declarations) = 0;
  // The host's functions, unoptimised, as compiled_bodies() reads them.
  virtual std::string dump_host_bodies() = 0;
  // Unoptimised, and with line information. The front ends must have run `with_ptx`.
  virtual std::string device_ptx(std::size_t arch) = 0;
  virtual DeviceLinkage linkage() const = 0;
  // The symbols of the host's functions that device code calls, by the place of the call.
  virtual std::map<Location, std::set<std::string>> host_callees(std::size_t arch) = 0;
  // What ptxas -v prints for the optimised code of `kernels`, or of all. It costs as a build does.
  std::string assemble(std::size_t arch, const Words& kernels) {
    return assemble_with({}, arch, kernels);
  }
  virtual std::string assemble_with(const Words& flags, std::size_t arch, const Words& kernels) = 0;
  // If not, the build's kernels use other registers than assemble() says.
  virtual bool optimises_device_code() const = 0;
  // What compile_host() saw of them, after the front ends ran `with_host` and `with_ptx`.
  virtual HostLaunches host_launches(bool has_own_kernels, HostHabits& habits) = 0;
  // The PTX of the file with `code` after it.
  virtual std::string compile_appended(std::size_t arch, const std::string& code) = 0;
};

// For an invocation that is fit for a scan. What the compiler reads is noted in `read`.
std::unique_ptr<CudaCompiler> make_cuda_compiler(const Invocation& invocation,
                                                 const std::string& file, bool whole_calls,
                                                 Workspace& workspace, SourcesRead& read,
                                                 const FrontEndOutput* built);

}  // namespace cuda_doctor
