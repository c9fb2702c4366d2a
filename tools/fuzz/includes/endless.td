include "endless.td"
