// Light switching on the Enki simulator, with the networks of the paper's first generation.
// Its argument is the number of robots, 1 by default, which are clones. It prints robot cycles per CPU-second, a JSON line for each controller. Enki's lengths are in centimetres.
//
// Enki supplies the Khepera, its infrared sensors, the camera, motion and collisions. It has no ambient light,
// so that is added here. Its infrared response is its own, and so fitness is near brood's but not equal.
#include <enki/PhysicalEngine.h>
#include <enki/robots/khepera/Khepera.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <vector>

namespace {

constexpr int kInputs = 10, kNeurons = 12, kEpochs = 10, kCycles = 500;
constexpr double kWidth = 60, kDepth = 40, kZone = 10, kLampReach = 20, kTopSpeed = 14.4, kCycleSeconds = 0.1;
const Enki::Point kLamp(0, kDepth / 2), kSwitch(kWidth, kDepth / 2);

using Inputs = std::array<float, kInputs>;

std::minstd_rand engine;

float Uniform(float low, float high) { return std::uniform_real_distribution<float>(low, high)(engine); }

class Network {
 public:
  explicit Network(bool plastic) : plastic_(plastic) {
    for (auto& neuron : synapses_) {
      for (Synapse& s : neuron) {
        unsigned gene = engine() >> 8;
        s = {gene & 16 ? -1.f : 1.f, (gene & 15) / 16.f, 0.3f * (gene >> 2 & 3), Rule(gene & 3)};
      }
    }
    for (float& b : bias_) b = plastic ? 0 : Uniform(-1, 1);
  }

  void Reset() {
    activations_ = {};
    if (!plastic_) return;
    for (auto& neuron : synapses_) {
      for (Synapse& s : neuron) s.weight = Uniform(0, 0.1f);
    }
  }

  void Step(const Inputs& inputs) {
    const auto before = activations_;
    for (int i = 0; i < kNeurons; i++) {
      float sum = bias_[i];
      for (int j = 0; j < kNeurons; j++) sum += synapses_[i][j].sign * synapses_[i][j].weight * before[j];
      activations_[i] = 1 / (1 + std::exp(-sum)) + (i < kInputs ? inputs[i] : 0);
      if (!plastic_) continue;
      for (int j = 0; j < kNeurons; j++) synapses_[i][j].Learn(Scaled(j, before[j]), Scaled(i, activations_[i]));
    }
  }

  double WheelSpeed(int wheel) const { return (2 * activations_[kInputs + wheel] - 1) * kTopSpeed; }

 private:
  enum Rule { kHebb, kPostsynaptic, kPresynaptic, kCovariance };

  struct Synapse {
    float sign, weight, rate;
    Rule rule;

    void Learn(float x, float y) {
      if (rate == 0) return;
      float growth = x * y, decay = rule == kPostsynaptic ? y : rule == kPresynaptic ? x : growth;
      if (rule == kCovariance) {
        float f = std::atan(4 * (1 - std::abs(x - y)) - 2);
        growth = std::max(f, 0.f), decay = std::abs(f);
      }
      weight = std::clamp(weight + rate * (growth - weight * decay), 1e-9f, 1.f);
    }
  };

  static float Scaled(int neuron, float activation) { return neuron < kInputs ? activation / 2 : activation; }

  bool plastic_;
  std::array<std::array<Synapse, kNeurons>, kNeurons> synapses_;
  std::array<float, kNeurons> bias_, activations_;
};

class Robot : public Enki::Khepera {
 public:
  Robot() {
    addLocalInteraction(&eye_);
    setColor(Enki::Color::black);
  }

  Inputs Sense(bool lit) const {
    constexpr float kSaturated = 1200;  // the top of the response of Enki's Khepera
    constexpr int kAmbientGroup[] = {4, 4, 4, 5, 5, 5, 6, 6};
    const Enki::IRSensor* sensors[] = {&infraredSensor0, &infraredSensor1, &infraredSensor2, &infraredSensor3,
                                       &infraredSensor4, &infraredSensor5, &infraredSensor6, &infraredSensor7};
    const Enki::Vector to_lamp = kLamp - pos;
    const float bearing = to_lamp.angle(), glow = std::min(1.0, kLampReach / to_lamp.norm());
    Inputs inputs{};
    for (int i = 0; i < 8; i++) {
      inputs[i / 2] += sensors[i]->getValue() / kSaturated / 2;
      if (!lit) continue;
      const float facing = std::cos(float(sensors[i]->getAbsoluteOrientation()) - bearing);
      inputs[kAmbientGroup[i]] += glow * std::max(facing, 0.f) / (i < 6 ? 3 : 2);
    }
    for (int i = 0; i < 3; i++) inputs[7 + i] = 1 - eye_.image[i].toGray();
    for (float& input : inputs) input = std::clamp(input + Uniform(-0.05f, 0.05f), 0.f, 1.f);
    return inputs;
  }

 private:
  Enki::CircularCam eye_{this, Enki::Vector(0, 0), 1, 0, 18 * M_PI / 180, 3};
};

// Puts each robot at a random place that is clear of those before it.
void Scatter(const std::vector<Robot*>& robots) {
  for (auto next = robots.begin(); next != robots.end(); ++next) {
    Robot& robot = **next;
    const float margin = robot.getRadius();
    do {
      robot.pos = Enki::Point(Uniform(margin, kWidth - margin), Uniform(margin, kDepth - margin));
    } while (std::any_of(robots.begin(), next, [&](Robot* other) { return (other->pos - robot.pos).norm() < 2 * margin; }));
    robot.angle = Uniform(-M_PI, M_PI);
    robot.leftSpeed = robot.rightSpeed = 0;
  }
}

// Returns the share of cycles spent under the lit lamp.
double Evaluate(Enki::World& world, const std::vector<Robot*>& robots, const Network& network) {
  std::vector<Network> networks(robots.size(), network);
  int earned = 0;
  for (int epoch = 0; epoch < kEpochs; epoch++) {
    Scatter(robots);
    for (Network& n : networks) n.Reset();
    bool lit = false;
    for (int cycle = 0; cycle < kCycles; cycle++) {
      world.step(kCycleSeconds);
      for (Robot* robot : robots) lit |= (robot->pos - kSwitch).norm2() < kZone * kZone;
      for (size_t i = 0; i < robots.size(); i++) {
        earned += lit && (robots[i]->pos - kLamp).norm2() < kZone * kZone;
        networks[i].Step(robots[i]->Sense(lit));
        robots[i]->leftSpeed = networks[i].WheelSpeed(0);
        robots[i]->rightSpeed = networks[i].WheelSpeed(1);
      }
    }
  }
  return double(earned) / (kEpochs * kCycles * robots.size());
}

void Measure(const char* controller, bool plastic, int count) {
  Enki::World world(kWidth, kDepth, Enki::Color::white);  // which owns its objects
  auto* mark = new Enki::PhysicalObject;
  mark->setRectangular(0.1, 5, 10, -1);  // a negative mass fixes it
  mark->setColor(Enki::Color::black);
  mark->pos = kSwitch;
  world.addObject(mark);
  std::vector<Robot*> robots(count);
  for (Robot*& robot : robots) world.addObject(robot = new Robot);

  double genomes = 0, fitness = 0, seconds = 0;
  for (const std::clock_t start = std::clock(); seconds < 1; genomes++) {
    fitness += Evaluate(world, robots, Network(plastic));
    seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  }
  std::printf(R"({"workload":"light-switching/%s","steps_per_second":%.0f,"mean_fitness":%.4f})" "\n", controller,
              genomes * count * kEpochs * kCycles / seconds, fitness / genomes);
}

}  // namespace

int main(int argc, char** argv) {
  const int robots = argc > 1 ? std::atoi(argv[1]) : 1;
  Measure("static", false, robots);
  Measure("plastic", true, robots);
}
