include "schema.td"

def Length : Dimension;
defm Metre : Metric<Length, "m", [Kilo, Centi, Milli]>;
def Inch : Unit<Length, "in", 254, 10000>;
def Foot : Multiple<"ft", 12, Inch>;
def Mile : Multiple<"mi", 5280, Foot>;

def Time : Dimension;
defm Second : Metric<Time, "s", [Milli]>;
def Minute : Multiple<"min", 60, Second>;
def Hour : Multiple<"h", 60, Minute>;
