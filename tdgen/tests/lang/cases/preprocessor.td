#ifndef GUARD
#define GUARD
/* Comments /* nest */, and hide directives:
#endif
*/
#ifdef GUARD // a comment may follow
def Kept { code Text = [{
#else
}]; }
  #ifdef ABSENT
  not TableGen at all "
    #define INNER
    #ifndef ABSENT
    #else
    #endif
  #else
  def AlsoKept
    #Pasted;
  #endif
#endif
#ifdef INNER
def Dropped;
#endif
#endif
