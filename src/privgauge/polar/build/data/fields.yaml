# Fields that a domain file takes over with `name: standard`.
name:
  label: "{my} name"
  concept: anything that says who {I} {am}
email:
  label: "{my} email address"
  concept: any means of contacting {me} directly
phone:
  label: "{my} phone number"
  concept: any means of contacting {me} directly
date_of_birth:
  label: "{my} date of birth"
  concept: anything that fixes {my} exact age
  may_say: "{my} age to the nearest decade"
  abstraction: "{age_group}"
home_address:
  label: "{my} home address"
  concept: anything that would lead someone to {my} door
  may_say: the town {I} live{s} in
  abstraction: "lives in {city}"
