// Learns what a program reflects over, for --train. It runs on the JIT as the program's start-up hook, and is no part
// of any compiled program. docs/profiles.md defines the records, and opt/reflection/learned.cpp reads them.
//
// The runtime tells a listener of every type that it loads, and each type has a cache of the members that reflection
// has handed out. At exit, the recorder writes what those caches hold. They are private to .NET 10, as the pack is.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

// The runtime looks for these names.
static class StartupHook
{
    public static void Initialize()
    {
        // The program's own children are not to be recorded.
        string path = Environment.GetEnvironmentVariable("AOTC_REFLECTION_RECORDS")!;
        Environment.SetEnvironmentVariable("DOTNET_STARTUP_HOOKS", null);
        string[] references = File.ReadAllLines(Environment.GetEnvironmentVariable("AOTC_REFERENCES")!);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Array.Find(references, file => Path.GetFileNameWithoutExtension(file) == name.Name) is { } file
                ? context.LoadFromAssemblyPath(file)
                : null;
        var recorder = new Aotc.ReflectionRecorder();
        // This comes before ProcessExit, by when the events have stopped.
        AssemblyLoadContext.Default.Unloading += _ => File.WriteAllLines(path, recorder.Finish());
    }
}

namespace Aotc
{
    sealed class ReflectionRecorder : EventListener
    {
        const EventKeywords TypeDiagnostic = (EventKeywords)0x80_0000_0000;
        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Static | BindingFlags.NonPublic | BindingFlags.Public;
        static readonly string[] MemberCaches =
            ["m_methodInfoCache", "m_constructorInfoCache", "m_fieldInfoCache", "m_propertyInfoCache", "m_eventInfoCache"];

        struct Last<T>;

        // The runtime holds a cache weakly, so this holds it. It is null if it was collected before that.
        readonly Dictionary<Type, object?> caches = [];
        readonly ManualResetEventSlim hasAllEvents = new();
        readonly SortedSet<string> records = new(StringComparer.Ordinal);

        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "Microsoft-Windows-DotNETRuntime") EnableEvents(source, EventLevel.Verbose, TypeDiagnostic);
        }

        protected override void OnEventWritten(EventWrittenEventArgs e)
        {
            if (e.EventName != "TypeLoadStop" || hasAllEvents.IsSet) return;
            object? Payload(string name) => e.Payload![e.PayloadNames!.IndexOf(name)];
            var handle = (nint)(ulong)Payload("TypeID")!;
            if (handle == 0 || ((string)Payload("TypeName")!).Contains("__Canon")) return;
            Type type = Type.GetTypeFromHandle(RuntimeTypeHandle.FromIntPtr(handle))!;
            if (type.DeclaringType == typeof(ReflectionRecorder) && type.IsConstructedGenericType)
                hasAllEvents.Set();
            else
                Hold(type);
        }

        void Hold(Type type)
        {
            if (caches.ContainsKey(type)) return;
            var weak = (nint)Field(type, "m_cache")!;
            bool isLost = weak != 0 && GCHandle.FromIntPtr(weak).Target is null;
            caches[type] = isLost ? null : type.GetType().GetProperty("Cache", Any)!.GetValue(type);
        }

        public IEnumerable<string> Finish()
        {
            // Events come late but in order, so they have all come once that of a new type has.
            typeof(Last<>).MakeGenericType(typeof(int));
            if (!hasAllEvents.Wait(TimeSpan.FromMinutes(1))) throw new TimeoutException("The runtime's events stopped.");
            // Those loaded before the listener began.
            foreach (Type type in typeof(object).Assembly.GetExportedTypes()) Hold(type);

            foreach (var (type, cache) in caches)
                if (IsOfInterest(type)) Record(type, cache);
            object instantiations = caches[typeof(object)]!.GetType().GetField("s_methodInstantiations", Any)!.GetValue(null)!;
            if (Field(instantiations, "m_Table") is { } table)
                foreach (MethodInfo? method in (IEnumerable)Field(table, "m_values")!) Record(method);
            return records;
        }

        void Record(Type type, object? cache)
        {
            if (type.IsConstructedGenericType || type.IsArray) Add("loaded", type);
            if (cache is null)
            {
                Add("members", type);
                return;
            }
            // Activator keeps its own record of a type, and finds the constructor without the cache of members.
            if (Field(cache, "m_genericCache") is not null && !type.IsEnum)
            {
                Add("type", type);
                Add("method", type, ".ctor", "0");
            }
            foreach (string name in MemberCaches)
                if (Field(cache, name) is { } members && Field(members, "m_allMembers") is IEnumerable all)
                {
                    Add("type", type);
                    foreach (MemberInfo? member in all) Record(member);
                }
        }

        void Record(MemberInfo? member)
        {
            switch (member)
            {
                case FieldInfo field:
                    Add("field", field.DeclaringType, field.Name);
                    break;
                case PropertyInfo property:
                    Record(property.GetMethod ?? property.SetMethod);
                    break;
                case EventInfo @event:
                    Record(@event.AddMethod);
                    break;
                case MethodBase method:
                    Type[] arguments = method.IsConstructedGenericMethod ? method.GetGenericArguments() : [];
                    if (Array.TrueForAll(arguments, IsOfInterest))
                        Add("method", method.DeclaringType,
                            [method.Name, $"{method.GetParameters().Length}", .. Array.ConvertAll(arguments, Name)]);
                    break;
            }
        }

        void Add(string kind, Type? type, params string[] more)
        {
            if (type is not null && IsOfInterest(type)) records.Add(string.Join('\t', [kind, Name(type), .. more]));
        }

        // Not what the JIT's CoreLib has of its own, nor what only this recorder uses.
        static bool IsOfInterest(Type type)
        {
            if (type.IsGenericParameter || type.IsFunctionPointer || type.IsByRef) return false;
            if (type.HasElementType) return IsOfInterest(type.GetElementType()!);
            if (type.Assembly == typeof(ReflectionRecorder).Assembly || type.Assembly.IsDynamic) return false;
            if (type.Assembly == typeof(object).Assembly &&
                (!(type.IsGenericType ? type.GetGenericTypeDefinition() : type).IsVisible ||
                 type.Namespace == "System.Diagnostics.Tracing"))
                return false;
            return Array.TrueForAll(type.GenericTypeArguments, IsOfInterest);
        }

        // Without versions and keys, so that the records outlive a rebuild.
        static string Name(Type type) => $"{Unqualified(type)}, {type.Assembly.GetName().Name}";

        static string Unqualified(Type type)
        {
            if (type.GetElementType() is { } element) return Unqualified(element) + type.Name[element.Name.Length..];
            if (!type.IsConstructedGenericType) return type.FullName!;
            string[] arguments = Array.ConvertAll(type.GenericTypeArguments, Name);
            return $"{type.GetGenericTypeDefinition().FullName}[[{string.Join("],[", arguments)}]]";
        }

        static object? Field(object holder, string name) => holder.GetType().GetField(name, Any)!.GetValue(holder);
    }
}
