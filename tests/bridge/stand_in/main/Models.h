// Stands in for the platform's header of this name: just enough of libtorch, nlohmann's JSON,
// BayesNet's interface and the platform's registry to compile and run plugin_models.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace torch {

enum ScalarType { kInt32, kInt64, kFloat32, kFloat64 };
enum Device { kCPU };

struct Extents {
    std::vector<std::int64_t> values;
    std::vector<std::int64_t> vec() const { return values; }
};

// Copies share their memory, as libtorch's do.
class Tensor {
  public:
    Tensor(const std::vector<double> &values, ScalarType type)
        : shape{std::ssize(values)}, steps{1} {
        switch (type) {
        case kInt32: fill<kInt32>(values); break;
        case kInt64: fill<kInt64>(values); break;
        case kFloat32: fill<kFloat32>(values); break;
        case kFloat64: fill<kFloat64>(values); break;
        }
    }

    ScalarType scalar_type() const { return static_cast<ScalarType>(memory->index()); }
    void *data_ptr() const {
        return std::visit([](auto &items) -> void * { return items.data(); }, *memory);
    }
    Extents sizes() const { return {shape}; }
    Extents strides() const { return {steps}; }
    std::int64_t size(std::size_t axis) const { return shape.at(axis); }

    // In the order of memory.
    std::vector<double> values() const {
        return std::visit(
            [](auto &items) { return std::vector<double>(items.begin(), items.end()); }, *memory);
    }
    Tensor to(Device, ScalarType type) const {
        return type == scalar_type() ? *this : Tensor(values(), type).laid_out(shape, steps);
    }
    Tensor view(const std::vector<std::int64_t> &matrix) const {
        if (matrix.at(0) * matrix.at(1) != std::ssize(values())) {
            throw std::runtime_error("the shape does not fit");
        }
        return laid_out(matrix, {matrix[1], 1});
    }
    Tensor t() const { return laid_out({shape.at(1), shape[0]}, {steps[1], steps[0]}); }

  private:
    using Memory = std::variant<std::vector<std::int32_t>, std::vector<std::int64_t>,
                                std::vector<float>, std::vector<double>>;

    template <std::size_t type> void fill(const std::vector<double> &values) {
        memory = std::make_shared<Memory>(std::in_place_index<type>, values.begin(), values.end());
    }
    Tensor laid_out(std::vector<std::int64_t> new_shape,
                    std::vector<std::int64_t> new_steps) const {
        Tensor result = *this;
        result.shape = new_shape;
        result.steps = new_steps;
        return result;
    }

    std::shared_ptr<Memory> memory;
    std::vector<std::int64_t> shape, steps;
};

template <typename T> Tensor tensor(const std::vector<T> &values, ScalarType type) {
    return Tensor({values.begin(), values.end()}, type);
}

} // namespace torch

namespace nlohmann {

struct json {
    std::string text;
    std::string dump() const { return text; }
};

} // namespace nlohmann

namespace bayesnet {

enum status_t { NORMAL, WARNING, ERROR };
enum class Smoothing_t { NONE = -1, ORIGINAL, LAPLACE, CESTNIK };

class BaseClassifier {
    using Text = const std::string &;
    using Texts = std::vector<std::string>;
    using Codes = std::vector<int>;
    using Rows = std::vector<Codes>;
    using CodesByName = std::map<std::string, Codes>;
    using T = torch::Tensor;
    using Self = BaseClassifier &;

  public:
    virtual ~BaseClassifier() = default;

    virtual Self fit(Rows &, Codes &, const Texts &, Text, CodesByName &, Smoothing_t) = 0;
    virtual Self fit(T &, T &, const Texts &, Text, CodesByName &, Smoothing_t) = 0;
    virtual Self fit(T &, const Texts &, Text, CodesByName &, Smoothing_t) = 0;
    virtual Self fit(T &, const Texts &, Text, CodesByName &, const T &, Smoothing_t) = 0;

    virtual Codes predict(Rows &) = 0;
    virtual std::vector<std::vector<double>> predict_proba(Rows &) = 0;
    virtual float score(Rows &, Codes &) = 0;
    virtual T predict(T &) = 0;
    virtual T predict_proba(T &) = 0;
    virtual float score(T &, T &) = 0;

    virtual int getNumberOfNodes() const = 0, getNumberOfEdges() const = 0;
    virtual int getNumberOfStates() const = 0, getClassNumStates() const = 0;
    virtual Texts show() const = 0, graph(Text) const = 0, getNotes() const = 0;
    virtual Texts topological_order() = 0;
    virtual std::string getVersion() = 0, dump_cpt() const = 0;
    virtual status_t getStatus() const = 0;

    virtual void setHyperparameters(const nlohmann::json &) = 0;
    Texts &getValidHyperparameters() { return validHyperparameters; }

  protected:
    virtual void trainModel(const T &, Smoothing_t) = 0;
    Texts validHyperparameters;
};

} // namespace bayesnet

namespace platform {

struct Models {
    using Factory = std::function<bayesnet::BaseClassifier *()>;

    static Models *instance() {
        static Models models;
        return &models;
    }
    void registerFactoryFunction(const std::string &name, Factory factory) {
        factories[name] = factory;
    }

    std::map<std::string, Factory> factories;
};

} // namespace platform
