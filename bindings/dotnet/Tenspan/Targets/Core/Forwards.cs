// A library that was built on the netstandard2.1 assembly names this type as Tenspan's own, in each call of an `init`.
[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(System.Runtime.CompilerServices.IsExternalInit))]
