#pragma once

#include <map>
#include <memory>
#include <set>

#include "compile/nvcc/front_end_output.h"
#include "finding/finding.h"
#include "watch/gather/processes.h"
#include "watch/gather/tracer.h"
#include "watch/product.h"
#include "watch/rules/commands.h"

namespace cuda_doctor::watch {

// A command of the build that has ended, and is held.
struct EndedCommand {
  std::vector<Product> products;
  bool succeeded = false;
  std::shared_ptr<FrontEndOutput> front_ends;  // if it is nvcc, and they ran
};

// Picks the compiles and links out of a build's processes. Of a compiler and the wrappers around
// it, the innermost one that ran counts.
class Recorder : public ProcessObserver {
 public:
  // Called from several threads at once, and throws nothing.
  using Handler = std::function<void(EndedCommand)>;

  explicit Recorder(Handler handler) : handler_(std::move(handler)) {}

  bool started(pid_t id) override;
  std::function<void()> ending(pid_t id, const ProcessResult& result) override;

  // These two are for after the build.
  const std::set<std::string>& build_folders() const { return build_folders_; }
  std::vector<NotChecked> gaps() const;

 private:
  struct Running {
    Role role = Role::none;
    CompileCommand command;
    std::shared_ptr<Running> above;  // the nearest that is followed too
    std::string build;
    bool is_script = false;
    bool is_nvcc = false;
    bool is_passed_on = false;  // a compiler under it has done its work
    bool is_elsewhere = false;  // in a container
    std::string new_archive;    // which did not exist before
    std::shared_ptr<FrontEndOutput> front_ends;
  };

  std::shared_ptr<Running> nearest_above(pid_t id) const;
  static bool is_followed(Role role, const Process& process, const Running* above);
  void follow(pid_t id, Role role, const Process& process);
  static void keep_front_end(const Running& step);
  std::vector<Product> products_of_run(const Running& run);

  Handler handler_;
  std::map<pid_t, std::shared_ptr<Running>> running_;
  std::set<std::string> build_folders_;
  std::vector<NotChecked> gaps_;
};

}  // namespace cuda_doctor::watch
