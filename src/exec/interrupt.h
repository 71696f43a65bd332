#pragma once

namespace cuda_doctor {

// Thrown by work that was stopped by a signal, so that destructors clean up on the way to main().
struct Interrupted {
  int signal = 0;
};

// From here on SIGINT, SIGTERM and SIGHUP stop child processes and raise Interrupted.
void catch_interrupts();

// For a signal that another handler has caught.
void note_interrupt(int signal);

void throw_if_interrupted();

}  // namespace cuda_doctor
