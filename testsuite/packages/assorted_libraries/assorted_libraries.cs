// Five libraries of different kinds: validation by expression trees, linear algebra, time zones from an embedded database,
// retries over ValueTask, and logging that takes objects apart by reflection.
using System;
using System.IO;
using System.Threading.Tasks;
using FluentValidation;
using MathNet.Numerics;
using MathNet.Numerics.LinearAlgebra;
using NodaTime;
using NodaTime.Text;
using Polly;
using Polly.Retry;
using Serilog;
using Serilog.Core;
using Serilog.Events;

record Line(string Sku, int Count);
record Order(string Email, decimal Total, Line[] Lines);

sealed class OrderValidator : AbstractValidator<Order>
{
    public OrderValidator()
    {
        RuleFor(order => order.Email).NotEmpty().EmailAddress();
        RuleFor(order => order.Total).InclusiveBetween(1m, 100m);
        RuleForEach(order => order.Lines).ChildRules(line => line.RuleFor(each => each.Count).GreaterThan(0));
    }
}

sealed class ConsoleSink : ILogEventSink
{
    public void Emit(LogEvent entry) => Console.WriteLine($"{entry.Level}: {entry.RenderMessage()}");
}

static class Program
{
    static async Task Main()
    {
        var order = new Order("nobody", 250m, [new("tea", 2), new("jam", 0)]);
        foreach (var error in new OrderValidator().Validate(order).Errors) Console.WriteLine($"{error.PropertyName}: {error.ErrorMessage}");

        Matrix<double> matrix = Matrix<double>.Build.DenseOfArray(new double[,] { { 4, 1, 2 }, { 1, 5, 3 }, { 2, 3, 6 } });
        Vector<double> solution = matrix.Solve(Vector<double>.Build.Dense([12, 20, 26]));
        Console.WriteLine($"{solution[0]:F3} {solution[2]:F3} {matrix.Determinant():F3} {matrix.Svd().S[0]:F3} {Integrate.OnClosedInterval(Math.Sin, 0, Math.PI):F6}");

        ZonedDateTime departure = new LocalDateTime(2024, 3, 30, 23, 30).InZoneLeniently(DateTimeZoneProviders.Tzdb["Europe/London"]);
        ZonedDateTime arrival = (departure + Duration.FromHours(9)).WithZone(DateTimeZoneProviders.Tzdb["Asia/Kolkata"]);
        Console.WriteLine($"{arrival} {Period.Between(LocalDatePattern.Iso.Parse("2000-02-29").Value, arrival.Date)}");

        int attempts = 0;
        ResiliencePipeline pipeline = new ResiliencePipelineBuilder()
            .AddRetry(new RetryStrategyOptions { MaxRetryAttempts = 3, Delay = TimeSpan.Zero })
            .AddTimeout(TimeSpan.FromMinutes(5))
            .Build();
        Console.WriteLine(await pipeline.ExecuteAsync(async _ =>
        {
            await Task.Yield();
            return ++attempts < 3 ? throw new IOException() : "attempt " + attempts;
        }));

        using Logger log = new LoggerConfiguration().WriteTo.Sink(new ConsoleSink()).CreateLogger();
        log.Warning("Rejected {@Order} from {@Client} after {Attempts:000}", order, new { Name = "Ann", Tags = (1, "x") }, attempts);
        log.Debug("Filtered out");
    }
}
