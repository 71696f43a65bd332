#pragma once

// The planted fault: device code has no long double. Making `mass` a double fixes it.
struct Particle {
  long double mass;
  float position;
  float velocity;
};
