// Gives freshly imported IR the call frequency and the branch probabilities that training measured.
#pragma once

namespace aotc {

class Function;
class SiteProfiles;

namespace profile {
class Matcher;
}

// Does nothing to a method that no profile knows. A branch that training never reached gets an estimate.
void annotate(Function& function, profile::Matcher& matcher, SiteProfiles& sites);

} // namespace aotc
