#include "cli/app.h"

int main(int argc, char** argv) {
  return cuda_doctor::run_app({argv + 1, argv + argc});
}
