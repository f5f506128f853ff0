// What the compiler and the generator of imports look for by name.
namespace System.Runtime.CompilerServices
{
    internal static class IsExternalInit;

    [AttributeUsage(AttributeTargets.Parameter)]
    internal sealed class CallerArgumentExpressionAttribute(string parameterName) : Attribute
    {
        public string ParameterName => parameterName;
    }

    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct)]
    internal sealed class CollectionBuilderAttribute(Type builderType, string methodName) : Attribute
    {
        public Type BuilderType => builderType;

        public string MethodName => methodName;
    }

    [AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
    internal sealed class CompilerFeatureRequiredAttribute(string featureName) : Attribute
    {
        public string FeatureName => featureName;
    }
}

namespace System.Diagnostics.CodeAnalysis
{
    [AttributeUsage(AttributeTargets.Property)]
    internal sealed class UnscopedRefAttribute : Attribute;

    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MemberNotNullAttribute(params string[] members) : Attribute
    {
        public string[] Members => members;
    }
}

namespace System.Runtime.InteropServices
{
    internal enum StringMarshalling { Utf8 }

    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class LibraryImportAttribute(string libraryName) : Attribute
    {
        public string LibraryName => libraryName;

        public StringMarshalling StringMarshalling { get; set; }
    }
}
