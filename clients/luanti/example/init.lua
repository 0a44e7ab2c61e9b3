-- A wanderer. In the game: /spawnentity voxnav_example:wanderer
minetest.register_entity("voxnav_example:wanderer", {
	initial_properties = {physical = true, collisionbox = {-0.3, 0, -0.3, 0.3, 1.8, 0.3}},

	on_step = function(self, dtime, moveresult)
		local state = self.walk and self.walk:step(dtime, moveresult)
		if state == "planning" or state == "walking" or self.asking then
			return
		end
		self.asking = true
		voxnav.randomPointNear(self.object:get_pos(), 12, nil, function(point)
			self.asking = false
			self.walk = point and self.object:get_pos() and voxnav.walkTo(self.object, point)
		end)
	end,

	on_deactivate = function(self)
		if self.walk then self.walk:stop() end
	end,
})
