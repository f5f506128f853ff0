// Each header that programs include starts with this and ends with restore_macros.inl, since <windows.h> makes macros
// of these words.

#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small
