// A .NET 9 program whose libraries are one source built for netstandard2.0 and .NET 6 to 8, and one in Visual Basic.
extern alias standard;
extern alias net6;
extern alias net7;
extern alias net8;
using System;

foreach (var tour in new[] { standard::Tour.Run(), net6::Tour.Run(), net7::Tour.Run(), net8::Tour.Run(), Tour.Run() })
    Console.WriteLine(string.Join("; ", tour));
Console.WriteLine($"{basic.Errors.ResumeNext(args.Length)}; {basic.Errors.Retry(args.Length)}");
