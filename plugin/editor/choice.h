#pragma once
#include "plugin/editor/link.h"
