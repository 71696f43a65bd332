#include "watch/gather/privileges.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <unistd.h>

#include <fstream>

namespace cuda_doctor::watch {

#if defined(__x86_64__)
namespace {

unsigned long address_of_program_name(pid_t id) {
  std::ifstream table(fmt::format("/proc/{}/auxv", id), std::ios::binary);
  for (Elf64_auxv_t entry{}; table.read(reinterpret_cast<char*>(&entry), sizeof entry);) {
    if (entry.a_type == AT_EXECFN) return entry.a_un.a_val;
  }
  return 0;
}

}  // namespace

bool restart_if_privileged(pid_t id) {
  constexpr unsigned long k64BitCode = 0x33;
  constexpr unsigned long kCallExecve = 0xf4'050f'0000003b'b8;  // mov $59, %eax; syscall; hlt
  struct stat program {};
  user_regs_struct registers{};
  if (geteuid() == 0 || stat(fmt::format("/proc/{}/exe", id).c_str(), &program) != 0 ||
      (program.st_mode & (S_ISUID | S_ISGID)) == 0 ||
      ptrace(PTRACE_GETREGS, id, 0, &registers) != 0 || registers.cs != k64BitCode)
    return false;
  // The new stack has the count of arguments, the arguments, a null, and the variables.
  const long count = ptrace(PTRACE_PEEKDATA, id, registers.rsp, 0);
  registers.rdi = address_of_program_name(id);
  registers.rsi = registers.rsp + sizeof(long);
  registers.rdx = registers.rsi + (count + 1) * sizeof(long);
  return count > 0 && registers.rdi != 0 &&
         ptrace(PTRACE_POKETEXT, id, registers.rip, kCallExecve) == 0 &&
         ptrace(PTRACE_SETREGS, id, 0, &registers) == 0;
}
#else
bool restart_if_privileged(pid_t /*id*/) {
  return false;
}
#endif

}  // namespace cuda_doctor::watch
