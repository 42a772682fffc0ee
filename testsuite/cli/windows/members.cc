// The C++ half of members.cs. A member function returns even a small struct through a buffer, which follows `this`.
struct Pair {
    int first, second;
};

struct Scaler {
    virtual Pair scale(int number, float more) { return {factor * number, int(more)}; }

    int factor = 3;
};

static Scaler scaler;

extern "C" Scaler* native_scaler() { return &scaler; }

extern "C" int call_scaler(Scaler* other) {
    const Pair pair = other->scale(4, 5);
    return pair.first * 100 + pair.second;
}
